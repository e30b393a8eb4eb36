import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import { type Attempted, type Deed, DeedService } from '@sessionboxer/contracts';
import { callerOf, maskRequests, RpcServer, Services } from '@sessionboxer/service-kit';
import { Deeds } from './deeds.js';

/** A card and an open action keep these, before any other service has seen them. */
const WRITTEN_BY_AGENTS = ['text', 'prompt', 'title', 'document', 'name'];

@Controller()
export class DeedsController implements ServiceImpl<typeof DeedService> {
  constructor(
    rpc: RpcServer,
    services: Services,
    private readonly deeds: Deeds,
  ) {
    rpc.intercept(maskRequests(WRITTEN_BY_AGENTS, (caller) => services.secretsOf(caller)));
    rpc.serve(DeedService, this);
  }

  attempt(deed: Deed, context: HandlerContext): Promise<Attempted> {
    return this.deeds.attempt(callerOf(context), deed);
  }
}
