import { create } from '@bufbuild/protobuf';
import type { ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import { OperationsService, type ParkedEvents, ParkedEventsSchema } from '@sessionboxer/contracts';
import { EventStore, Inbox, listParked } from '@sessionboxer/event-store';
import { Readiness } from './readiness.js';
import { RpcServer } from './rpc/rpc-server.js';

@Controller()
export class OperationsController implements ServiceImpl<typeof OperationsService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly inbox: Inbox,
    private readonly readiness: Readiness,
  ) {
    rpc.serve(OperationsService, this);
  }

  async checkReady(): Promise<object> {
    await this.readiness.check();
    return {};
  }

  async listParkedEvents(): Promise<ParkedEvents> {
    return create(ParkedEventsSchema, { events: await this.store.acrossTenants(listParked) });
  }

  async retryParkedEvents(): Promise<ParkedEvents> {
    await this.inbox.retryParked('all');
    return this.listParkedEvents();
  }

  async rebuildReadModels(): Promise<object> {
    await this.store.rebuildReadModels();
    return {};
  }
}
