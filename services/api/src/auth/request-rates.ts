import { Injectable } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { admitCall, EventStore } from '@sessionboxer/event-store';
import { TooManyRequests } from '../problems/problem.js';

/** Holds each tenant to its requests a minute, across all replicas. */
@Injectable()
export class RequestRates {
  /** A flood is refused from here, and so takes no connection that other tenants need. */
  private readonly refusing = new Map<string, { perMinute: number; untilMs: number }>();

  constructor(private readonly store: EventStore) {}

  async admit(caller: Caller, perMinute: number): Promise<void> {
    const { tenantId } = caller;
    const shareMs = 60_000 / perMinute;
    const known = this.refusing.get(tenantId);
    if (known?.perMinute !== perMinute || known.untilMs <= Date.now()) {
      this.refusing.delete(tenantId);
      if (await this.store.transact(caller, (tx) => admitCall(tx, tenantId, perMinute))) return;
      this.refusing.set(tenantId, { perMinute, untilMs: Date.now() + shareMs });
    }
    throw new TooManyRequests(perMinute, Math.ceil(shareMs / 1_000));
  }
}
