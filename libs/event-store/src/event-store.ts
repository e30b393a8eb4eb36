import type { DescMessage } from '@bufbuild/protobuf';
import type { Caller } from '@sessionboxer/contracts';
import type { Logger } from 'pino';
import type { EntitySchema } from 'typeorm';
import { auditRows, type AuditRule } from './audit.js';
import { Wakeup } from './background/wakeup.js';
import { resendRecent } from './delivery/resend.js';
import { Database } from './postgres/database.js';
import type { Migration } from './postgres/migrate.js';
import { Notifications } from './postgres/notifications.js';
import { ALL_TENANTS } from './postgres/row-level-security.js';
import type { Sql } from './postgres/sql.js';
import type { Projection } from './projection.js';
import { rebuildReadModels } from './rebuild.js';
import { Transaction, type Wiring } from './transaction.js';

/** What a service keeps in its schema, beside the event store's own tables. */
export interface Storage {
  readonly migrations?: readonly Migration[];
  readonly projections?: readonly Projection[];
  /** Tables that are no read model, because events must not hold their content. */
  readonly tables?: readonly EntitySchema[];
  readonly published?: readonly DescMessage[];
  readonly audited?: readonly AuditRule[];
}

export interface EventStoreOptions extends Storage {
  readonly url: string;
  readonly schema: string;
  readonly logger: Logger;
}

export interface Wait<T> {
  /** The stream whose events can end the wait. */
  readonly stream: string;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  read(tx: Transaction): Promise<T>;
  until(value: T): boolean;
}

class Unmet extends Error {}

export class EventStore {
  /** It may add reads to each tenant's transaction, which then share the commit's round trip. */
  beforeCommit?: (sql: Sql, tenantId: string) => void;

  private constructor(
    private readonly database: Database,
    readonly notifications: Notifications,
    private readonly wiring: Wiring,
  ) {}

  static async open(options: EventStoreOptions): Promise<EventStore> {
    const { migrations = [], projections = [], tables = [], published = [] } = options;
    const entities = [
      auditRows,
      ...tables,
      ...projections.flatMap((projection) => projection.tables),
    ];
    const notifications = new Notifications(options.url, options.schema, options.logger);
    const announce = (touched: readonly string[]): void => notifications.announce(touched);
    const database = await Database.open({ ...options, migrations, entities, announce });
    await notifications.start().catch(async (error: unknown) => {
      await database.close();
      throw error;
    });
    return new EventStore(database, notifications, {
      projections,
      audited: options.audited ?? [],
      published: new Set(published.map((schema) => schema.typeName)),
    });
  }

  /** `work` sees the caller's tenant alone. It is run again if it loses a race. */
  transact<T>(caller: Caller, work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.database.transaction(caller.tenantId, async (sql) => {
      const result = await work(new Transaction(sql, caller, this.wiring));
      this.beforeCommit?.(sql, caller.tenantId);
      return result;
    });
  }

  /**
   * `work` takes effect only if `condition` holds. It begins without waiting for the answer, which
   * so costs no round trip, and is cut short and undone otherwise.
   */
  async transactIf<T>(
    caller: Caller,
    condition: (tx: Transaction) => Promise<boolean>,
    work: (tx: Transaction) => Promise<T>,
  ): Promise<{ result: T } | undefined> {
    try {
      return await this.transact(caller, async (tx) => {
        tx.confirmed = condition(tx).then((isMet) => isMet || tx.sql.abandon(new Unmet()));
        const working = work(tx);
        await Promise.allSettled([tx.confirmed, working]);
        await tx.confirmed;
        return { result: await working };
      });
    } catch (error) {
      if (error instanceof Unmet) return undefined;
      throw error;
    }
  }

  /** Carries out `command` unless this request has been carried out before, then reads its result. */
  async once<T>(
    caller: Caller,
    command: (tx: Transaction) => Promise<unknown>,
    result: (tx: Transaction, isFresh: boolean) => Promise<T>,
  ): Promise<T> {
    const done = await this.transactIf(
      caller,
      (tx) => tx.claim(caller.requestId),
      async (tx) => {
        await command(tx);
        return result(tx, true);
      },
    );
    return done ? done.result : this.transact(caller, (tx) => result(tx, false));
  }

  /** For work that is no tenant's own. It cannot append events. */
  acrossTenants<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.database.transaction(ALL_TENANTS, work);
  }

  /** Reads anew at each event of a stream. When time is up, answers with what it read last. */
  async waitFor<T>(caller: Caller, wait: Wait<T>): Promise<T> {
    const deadline = performance.now() + wait.timeoutMs;
    const wakeup = new Wakeup();
    using _listening = this.notifications.on(wait.stream, wakeup.ring);
    for (;;) {
      const value = await this.transact(caller, (tx) => wait.read(tx));
      const leftMs = deadline - performance.now();
      if (wait.until(value) || leftMs <= 0 || wait.signal?.aborted) return value;
      await wakeup.wait(leftMs, wait.signal);
    }
  }

  resendRecent(): Promise<number> {
    return this.acrossTenants((sql) => resendRecent(sql, [...this.wiring.published]));
  }

  /** Rejects unless it can both work and be woken. */
  async checkConnections(): Promise<void> {
    await this.acrossTenants((sql) => sql.run('SELECT'));
    if (!this.notifications.isListening) throw new Error('the connection that listens is down');
  }

  rebuildReadModels(): Promise<void> {
    return this.acrossTenants((sql) => rebuildReadModels(sql, this.wiring.projections));
  }

  async close(): Promise<void> {
    await this.notifications.stop();
    await this.database.close();
  }
}
