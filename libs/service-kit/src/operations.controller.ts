import { create } from '@bufbuild/protobuf';
import type { ServiceImpl } from '@connectrpc/connect';
import { Controller, Inject } from '@nestjs/common';
import {
  type Backlog,
  BacklogSchema,
  OperationsService,
  type ParkedEvents,
  ParkedEventsSchema,
} from '@sessionboxer/contracts';
import { countUnpublished, EventStore, Inbox, listParked } from '@sessionboxer/event-store';
import type { EventTransport } from '@sessionboxer/messaging';
import { Readiness } from './readiness.js';
import { RpcServer } from './rpc/rpc-server.js';

/** Null in a service that has no events. */
export const TRANSPORT = Symbol('TRANSPORT');

@Controller()
export class OperationsController implements ServiceImpl<typeof OperationsService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly inbox: Inbox,
    private readonly readiness: Readiness,
    @Inject(TRANSPORT) private readonly transport: EventTransport | null,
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

  async getBacklog(): Promise<Backlog> {
    return create(BacklogSchema, {
      unpublished: await this.store.acrossTenants(countUnpublished),
      unread: await this.transport?.countUnread(),
    });
  }

  async rebuildReadModels(): Promise<object> {
    await this.store.rebuildReadModels();
    return {};
  }
}
