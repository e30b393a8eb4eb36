import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller, Inject, type OnModuleInit } from '@nestjs/common';
import {
  present,
  QuotaService,
  type QuotaUse,
  TenantDeletedSchema,
  type Terms,
  TermsChangedSchema,
  unlessNotFound,
} from '@sessionboxer/contracts';
import { EventStore, Inbox, type Transaction } from '@sessionboxer/event-store';
import { callerOf, CONFIG, RpcServer } from '@sessionboxer/service-kit';
import type { SessionsConfig } from '../config.js';
import { eraseSession } from '../lifecycle/erase-session.js';
import { stopSession } from '../lifecycle/lifecycle.js';
import { eraseUsage } from '../metering/meter.js';
import { runOnSession } from '../session/run-on-session.js';
import { told } from '../session/session.js';
import { sessionRows } from '../session/sessions.projection.js';
import { noteBoxSize, useOf } from './quota-use.js';
import { noteTerms, terms } from './quotas.js';

@Controller()
export class QuotasController implements ServiceImpl<typeof QuotaService>, OnModuleInit {
  constructor(
    inbox: Inbox,
    rpc: RpcServer,
    private readonly store: EventStore,
    @Inject(CONFIG) private readonly config: SessionsConfig,
  ) {
    rpc.serve(QuotaService, this);
    inbox.on(TermsChangedSchema, (tx, _id, event) => this.apply(tx, present(event.terms, 'terms')));
    inbox.on(TenantDeletedSchema, (tx) => this.erase(tx));
  }

  onModuleInit(): Promise<void> {
    const { SESSIONBOXER_BOX_CPUS: cpus, SESSIONBOXER_BOX_MEMORY_MB: mebibytes } = this.config;
    return this.store.acrossTenants((sql) => noteBoxSize(sql, cpus, mebibytes * 1024 * 1024));
  }

  async applyTerms(granted: Terms, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), (tx) => this.apply(tx, granted));
    return {};
  }

  getQuotaUse(_request: unknown, context: HandlerContext): Promise<QuotaUse> {
    return this.store.transact(callerOf(context), async (tx) =>
      useOf(tx, await tx.load(terms, tx.tenantId)),
    );
  }

  /** The terms stay, and keep a request that was under way from making another session. */
  private async erase(tx: Transaction): Promise<void> {
    await tx.confirmed;
    // Each commits by itself: together they could hold more locks than PostgreSQL has.
    for (const id of await sessionIds(tx))
      await this.store.transact(tx.caller, (own) => eraseSession(own, id)).catch(unlessNotFound);
    await eraseUsage(tx);
    await tx.eraseTenant([tx.stream(terms.kind, tx.tenantId)]);
  }

  private async apply(tx: Transaction, granted: Terms): Promise<void> {
    const { events, state } = await tx.execute(terms, tx.tenantId, noteTerms(granted));
    if (events.length === 0 || !state.suspended) return;
    for (const id of await sessionIds(tx, { alive: true }))
      await runOnSession(tx, id, told(stopSession));
  }
}

async function sessionIds(tx: Transaction, which: { alive?: true } = {}): Promise<string[]> {
  const rows = await tx.manager.find(sessionRows, {
    select: { id: true },
    where: { tenantId: tx.tenantId, ...which },
    order: { createdAt: 'DESC' },
  });
  return rows.map(({ id }) => id);
}
