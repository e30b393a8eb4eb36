import { setTimeout as delay } from 'node:timers/promises';
import { escapeLiteral } from 'pg';
import type { Logger } from 'pino';
import { DataSource, type EntitySchema, type QueryRunner } from 'typeorm';
import { z } from 'zod';
import { isLostRace } from './errors.js';
import { migrate, type Migration, roleOf } from './migrate.js';
import { PLANNER_OPTIONS, PreparingClient } from './preparing-client.js';
import { TENANT_SETTING } from './row-level-security.js';
import { Sql } from './sql.js';

const POOL_SIZE = 8;
// The pool closes a connection after 10 s without use, and a new one costs more than most calls.
const KEPT_CONNECTIONS = 4;
const MAX_ATTEMPTS = 5;
// Frees the locks of a process that froze in the middle of a transaction.
const IDLE_IN_TRANSACTION_MS = 30_000;

const preparingClient = z.instanceof(PreparingClient);

export interface DatabaseOptions {
  readonly url: string;
  readonly schema: string;
  readonly migrations: readonly Migration[];
  readonly entities: readonly EntitySchema[];
  readonly logger: Logger;
  /** Gets what a transaction has touched, after its commit. */
  readonly announce: (touched: readonly string[]) => void;
}

/** One service's schema, reached only through transactions that name their tenant. */
export class Database {
  private constructor(
    private readonly source: DataSource,
    private readonly announce: DatabaseOptions['announce'],
  ) {}

  static async open({
    url,
    schema,
    migrations,
    entities,
    logger,
    announce,
  }: DatabaseOptions): Promise<Database> {
    await migrate(url, schema, migrations);
    const source = await new DataSource({
      type: 'postgres',
      url,
      entities: [...entities],
      poolSize: POOL_SIZE,
      connectTimeoutMS: 10_000,
      installExtensions: false,
      applicationName: roleOf(schema),
      poolErrorHandler: (err: unknown) => logger.warn({ err }, 'Lost an idle database connection'),
      extra: {
        min: KEPT_CONNECTIONS,
        Client: PreparingClient,
        pipeline: true,
        options: `-c role=${roleOf(schema)} -c search_path=${schema} ${PLANNER_OPTIONS}`,
        idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MS,
      },
    }).initialize();

    // `options` in the URL would replace ours, and a superuser ignores row-level security.
    const whoWeAre: unknown = await source.query('SELECT current_user AS role');
    if (!z.tuple([z.object({ role: z.literal(roleOf(schema)) })]).safeParse(whoWeAre).success) {
      await source.destroy();
      throw new Error(
        `Could not work as ${roleOf(schema)}. Remove "options" from the database URL.`,
      );
    }
    return new Database(source, announce);
  }

  /** Runs `work` again if it loses a race, so `work` must be safe to repeat. */
  async transaction<T>(tenant: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.attempt(tenant, work);
      } catch (error) {
        if (!isLostRace(error) || attempt === MAX_ATTEMPTS) throw error;
        await delay(Math.random() * 10 * attempt);
      }
    }
  }

  close(): Promise<void> {
    return this.source.destroy();
  }

  private async attempt<T>(tenant: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    const runner = this.source.createQueryRunner();
    try {
      return await this.inTransaction(runner, tenant, work);
    } finally {
      await runner.release();
    }
  }

  private async inTransaction<T>(
    runner: QueryRunner,
    tenant: string,
    work: (sql: Sql) => Promise<T>,
  ): Promise<T> {
    const client = preparingClient.parse(await runner.connect());
    const [sql, writesBefore] = [new Sql(client, runner.manager), client.writes];
    // TypeORM's own start would cost a round trip, and naming the tenant another. If this one
    // fails, no tenant is named, and what follows it can touch no tenant's row.
    sql.send(`BEGIN; SET LOCAL ${TENANT_SETTING} = ${escapeLiteral(tenant)}`);
    // So that it starts none within this one.
    Object.assign(runner, { isTransactionActive: true });
    try {
      const result = await work(sql);
      throwFailureOf(sql);
      const touched = sql.end();
      const committed = client.query('COMMIT').then(({ command }) => {
        // That is how PostgreSQL answers if any statement has failed.
        if (command === 'ROLLBACK') throw new Error('The transaction was rolled back.');
        sql.committed();
      });
      // A commit that fails may have landed all the same.
      if (touched.length > 0) await committed.finally(() => this.announce(touched));
      else if (client.writes > writesBefore) await committed;
      // What has only been read is no less true before its commit.
      else committed.catch(() => undefined);
      throwFailureOf(sql);
      return result;
    } catch (error) {
      sql.end();
      await client.query('ROLLBACK').catch(() => undefined);
      throw sql.failure ?? error;
    }
  }
}

function throwFailureOf({ failure }: Sql): void {
  if (failure) throw failure;
}
