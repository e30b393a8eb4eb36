import { isMessage } from '@bufbuild/protobuf';
import { Injectable } from '@nestjs/common';
import { SendMessageRequestSchema } from '@sessionboxer/contracts';
import { maskRequests, RpcServer, Services } from '@sessionboxer/service-kit';

const WRITTEN_BY_PEOPLE = ['text', 'prompt', 'title', 'setup', 'document'];
const WRITTEN_IN_RUNS = ['brief', 'steps', 'expected', 'skip_reason', 'note', 'summary'];

/** A known secret that someone pastes reaches no event, and so no transcript and no box. */
@Injectable()
export class PastedSecrets {
  constructor(rpc: RpcServer, services: Services) {
    const fields = [...WRITTEN_BY_PEOPLE, ...WRITTEN_IN_RUNS];
    rpc.intercept(
      maskRequests(fields, (caller, request) =>
        services.secretsOf(
          caller,
          isMessage(request, SendMessageRequestSchema) ? request.vaultStamp : undefined,
        ),
      ),
    );
  }
}
