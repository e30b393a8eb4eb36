import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import { type Attempted, type Deed, DeedService } from '@sessionboxer/contracts';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { Deeds } from './deeds.js';

@Controller()
export class DeedsController implements ServiceImpl<typeof DeedService> {
  constructor(
    rpc: RpcServer,
    private readonly deeds: Deeds,
  ) {
    rpc.serve(DeedService, this);
  }

  attempt(deed: Deed, context: HandlerContext): Promise<Attempted> {
    return this.deeds.attempt(callerOf(context), deed);
  }
}
