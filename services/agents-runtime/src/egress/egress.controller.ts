import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type EgressRefusals,
  EgressRefusalsSchema,
  EgressService,
  type SessionRef,
  SettingsChangedSchema,
} from '@sessionboxer/contracts';
import { EventStore, Inbox } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { SETTINGS } from '../box/box.js';
import { refusals } from './refusals.js';

@Controller()
export class EgressController implements ServiceImpl<typeof EgressService> {
  constructor(
    inbox: Inbox,
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(EgressService, this);
    inbox.on(SettingsChangedSchema, (tx, tenantId) => tx.stream(SETTINGS, tenantId).touch());
  }

  async listRefusals({ sessionId }: SessionRef, context: HandlerContext): Promise<EgressRefusals> {
    const noted = await this.store.transact(callerOf(context), (tx) =>
      tx.load(refusals, sessionId),
    );
    return create(EgressRefusalsSchema, { refusals: [...noted] });
  }
}
