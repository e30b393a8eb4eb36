import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type AllowNetworkRequest,
  present,
  type Settings,
  type SettingsChange,
  SettingsService,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { tenant } from '../tenant.js';
import { allowNetwork, changeSettings } from './settings.js';

@Controller()
export class SettingsController implements ServiceImpl<typeof SettingsService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(SettingsService, this);
  }

  async getSettings(_request: unknown, context: HandlerContext): Promise<Settings> {
    const state = await this.store.transact(callerOf(context), (tx) =>
      tx.load(tenant, tx.tenantId),
    );
    return present(state.settings, 'tenant');
  }

  async allowNetwork(
    { tenantId, network }: AllowNetworkRequest,
    context: HandlerContext,
  ): Promise<Settings> {
    const { state } = await this.store.transact({ ...callerOf(context), tenantId }, (tx) =>
      tx.execute(tenant, tenantId, allowNetwork(network)),
    );
    return present(state.settings, 'tenant');
  }

  async changeSettings(change: SettingsChange, context: HandlerContext): Promise<Settings> {
    const { state } = await this.store.transact(callerOf(context), (tx) =>
      tx.execute(tenant, tx.tenantId, changeSettings(change)),
    );
    return present(state.settings, 'tenant');
  }
}
