import type { Envelope } from '@sessionboxer/contracts';
import type { Logger } from 'pino';
import { z } from 'zod';
import { Loop } from '../background/loop.js';
import type { EventStore } from '../event-store.js';
import type { Lease, Leases } from '../leases.js';
import { type Sql } from '../postgres/sql.js';
import { OUTBOX_SHARDS, outboxName, storedEnvelope } from '../streams.js';

const BATCH_SIZE = 100;
// How soon a replica notices that the shard's relay has died.
const TAKEOVER_INTERVAL_MS = 3_000;

const outboxRow = z.object({ position: z.string(), envelope: storedEnvelope });
type OutboxRow = z.output<typeof outboxRow>;

/** Resolves once the events, in this order, can no longer be lost. */
export type Publish = (envelopes: readonly Envelope[]) => Promise<void>;

export async function countUnpublished(sql: Sql): Promise<number> {
  const [row] = await sql.rows(
    z.object({ count: z.coerce.number() }),
    'SELECT count(*) FROM outbox',
  );
  return row?.count ?? 0;
}

/** Publishes every outbox row at least once, in order within its key. */
export class OutboxRelay {
  private readonly shards: ShardRelay[];

  constructor(store: EventStore, leases: Leases, logger: Logger, publish: Publish) {
    this.shards = Array.from(
      { length: OUTBOX_SHARDS },
      (_, shard) => new ShardRelay(shard, store, leases, logger, publish),
    );
    store.beforeCommit = (sql, tenantId) => {
      for (const shard of this.shards) shard.readAhead(sql, tenantId);
    };
  }

  async stop(): Promise<void> {
    await Promise.all(this.shards.map((shard) => shard.stop()));
  }
}

class ShardRelay {
  private readonly loop: Loop;
  private readonly listening: Disposable;
  private lease?: Lease;
  /** Since the last batch was begun. */
  private wakes = 0;
  private readAllAtMs = -Infinity;
  /** Set while the loop waits with nothing to do. */
  private rest?: { rows?: Promise<OutboxRow[]> };

  constructor(
    private readonly shard: number,
    private readonly store: EventStore,
    private readonly leases: Leases,
    logger: Logger,
    private readonly publish: Publish,
  ) {
    this.loop = new Loop(outboxName(shard), TAKEOVER_INTERVAL_MS, logger, async () => {
      await this.relayBatch();
      this.rest = this.wakes > 0 ? undefined : {};
    });
    this.listening = store.notifications.on(outboxName(shard), () => this.wake());
    this.loop.start();
  }

  async stop(): Promise<void> {
    this.listening[Symbol.dispose]();
    await this.loop.stop();
    await this.lease?.[Symbol.asyncDispose]();
  }

  /**
   * A writer in this process reads the batch in the relay's stead. It sees its own tenant's rows, and
   * among those every one that has to go before its own.
   */
  readAhead(sql: Sql, tenantId: string): void {
    const { rest } = this;
    if (!rest || !this.lease || !sql.hasTouched(tenantId, outboxName(this.shard))) return;
    // However busy one tenant is, the rows that woke nobody must be found.
    if (performance.now() - this.readAllAtMs > TAKEOVER_INTERVAL_MS) return;
    const rows = this.readBatch(sql);
    rows.catch(() => undefined);
    sql.afterCommit(() => {
      rest.rows = rows;
    });
  }

  private wake(): void {
    this.wakes++;
    this.loop.wake();
  }

  private readOfAllTenants(): Promise<OutboxRow[]> {
    this.readAllAtMs = performance.now();
    return this.store.acrossTenants((sql) => this.readBatch(sql));
  }

  private readBatch(sql: Sql): Promise<OutboxRow[]> {
    return sql.rows(
      outboxRow,
      'SELECT position, envelope FROM outbox WHERE shard = $1 ORDER BY position LIMIT $2',
      [this.shard, BATCH_SIZE],
    );
  }

  // There is no cursor. Rows appear in commit order, not in the order of their positions, so a
  // cursor would pass a slow transaction's rows for good. What is unsent is simply still there.
  private async relayBatch(): Promise<void> {
    // If anyone else has woken it too, there may be more than the writer saw.
    const readAhead = this.wakes === 1 ? this.rest?.rows : undefined;
    [this.rest, this.wakes] = [undefined, 0];
    if (!this.lease || this.lease.lost.aborted) {
      const name = outboxName(this.shard);
      // Each event wakes every replica, and a vain try would lock the holder's row.
      const isVacant = (await this.leases.vacantAmong([name])).has(name);
      this.lease = isVacant ? await this.leases.tryAcquire(name) : undefined;
    }
    const { lease } = this;
    if (!lease) return;

    const rows = await (readAhead ?? this.readOfAllTenants());
    if (rows.length === 0) return;

    await this.publish(rows.map((row) => row.envelope));
    await this.store.acrossTenants((sql) => {
      const checked = lease.check(sql);
      // A crash that undoes this only has them published again.
      sql.send('SET LOCAL synchronous_commit = off');
      sql.send('DELETE FROM outbox WHERE shard = $1 AND position = ANY ($2)', [
        this.shard,
        rows.map((row) => row.position),
      ]);
      return checked;
    });
    if (rows.length === BATCH_SIZE) this.wake();
  }
}
