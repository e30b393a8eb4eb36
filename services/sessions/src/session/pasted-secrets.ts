import { Injectable } from '@nestjs/common';
import { maskRequests, RpcServer, Services } from '@sessionboxer/service-kit';

const WRITTEN_BY_PEOPLE = ['text', 'prompt', 'title', 'setup', 'document'];

/** A known secret that someone pastes reaches no event, and so no transcript and no box. */
@Injectable()
export class PastedSecrets {
  constructor(rpc: RpcServer, services: Services) {
    rpc.intercept(maskRequests(WRITTEN_BY_PEOPLE, (caller) => services.secretsOf(caller)));
  }
}
