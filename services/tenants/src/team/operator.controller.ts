import { randomUUID } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  callerOfStep,
  checkedTitle,
  type CreatedTenant,
  CreatedTenantSchema,
  type CreateTenantRequest,
  type ListTenantsRequest,
  type TeamRef,
  type TenantChange,
  type TenantPage,
  TenantPageSchema,
  type TenantRecord,
  TenantService,
} from '@sessionboxer/contracts';
import { EventStore, newestFirst, type Transaction } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { beginAfresh, createTenant } from '../settings/settings.js';
import { tenant } from '../tenant.js';
import { sealedValues } from '../vault.js';
import { forgetUses } from './key-uses.js';
import { changeTerms, deleteTenant, foundTeam, noSuchTenant } from './operating.js';
import { mint } from './secret.js';
import { team } from './team.js';
import { recordOf, teamRows } from './team.projection.js';

@Controller()
export class OperatorController implements ServiceImpl<typeof TenantService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(TenantService, this);
  }

  async createTenant(
    request: CreateTenantRequest,
    context: HandlerContext,
  ): Promise<CreatedTenant> {
    const caller = callerOf(context);
    const [id, name] = [caller.requestId, checkedTitle(request.name, 'name')];
    const [ownerId, minted] = [callerOfStep(caller, 'owner').requestId, mint(randomUUID())];
    await this.inTenant(id, context, async (tx) => {
      await tx.execute(team, id, foundTeam(name, ownerId, minted));
      await tx.execute(tenant, id, createTenant);
    });
    return create(CreatedTenantSchema, { id, name, apiKey: minted.secret });
  }

  async listTenants(request: ListTenantsRequest): Promise<TenantPage> {
    const { rows, next } = await this.store.acrossTenants(({ manager }) =>
      newestFirst(manager, teamRows, {}, request),
    );
    return create(TenantPageSchema, { tenants: rows.map(recordOf), next });
  }

  getTenant({ id }: TeamRef, context: HandlerContext): Promise<TenantRecord> {
    return this.inTenant(id, context, read);
  }

  changeTenant(change: TenantChange, context: HandlerContext): Promise<TenantRecord> {
    return this.inTenant(change.tenantId, context, async (tx) => {
      await tx.execute(team, tx.tenantId, changeTerms(change));
      return read(tx);
    });
  }

  /** Default settings remain, since the services that clean up still ask for them. */
  async deleteTenant({ id }: TeamRef, context: HandlerContext): Promise<object> {
    await this.inTenant(id, context, async (tx) => {
      await tx.execute(team, id, deleteTenant);
      await tx.execute(tenant, id, beginAfresh);
      await tx.eraseTenant([tx.stream(team.kind, id), tx.stream(tenant.kind, id)]);
      await tx.manager.delete(sealedValues, { tenantId: id });
      await forgetUses(tx);
    });
    return {};
  }

  private inTenant<T>(
    tenantId: string,
    context: HandlerContext,
    work: (tx: Transaction) => Promise<T>,
  ): Promise<T> {
    return this.store.transact({ ...callerOf(context), tenantId }, work);
  }
}

async function read({ manager, tenantId }: Transaction): Promise<TenantRecord> {
  const row = await manager.findOneBy(teamRows, { id: tenantId });
  if (!row) throw noSuchTenant();
  return recordOf(row);
}
