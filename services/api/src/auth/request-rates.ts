import { Injectable } from '@nestjs/common';
import { type Caller, Role } from '@sessionboxer/contracts';
import { admitCall, EventStore } from '@sessionboxer/event-store';
import { TooManyRequests } from '../problems/problem.js';

/** Here an owner has a bucket of their own, or a key that floods would keep itself from being revoked. */
const MENDING = /^\/v1\/(keys|members)\b/;

/** Holds each tenant to its requests a minute, across all replicas. */
@Injectable()
export class RequestRates {
  /** A flood is refused from here, and does not queue for its bucket's row. */
  private readonly refusing = new Map<string, { perMinute: number; untilMs: number }>();

  constructor(private readonly store: EventStore) {}

  async admit(caller: Caller, route: string, perMinute: number): Promise<void> {
    const isMending = caller.role === Role.OWNER && MENDING.test(route);
    const bucket = (isMending ? caller.actor?.userId : undefined) ?? caller.tenantId;
    const shareMs = 60_000 / perMinute;
    const known = this.refusing.get(bucket);
    if (known?.perMinute !== perMinute || known.untilMs <= Date.now()) {
      this.refusing.delete(bucket);
      if (await this.store.transact(caller, (tx) => admitCall(tx, bucket, perMinute))) return;
      this.refusing.set(bucket, { perMinute, untilMs: Date.now() + shareMs });
    }
    throw new TooManyRequests(perMinute, Math.ceil(shareMs / 1_000));
  }
}
