import type pg from 'pg';
import type { EntityManager, EntitySchema, ObjectLiteral } from 'typeorm';
import { z } from 'zod';
import { Table } from './table.js';

/**
 * One open transaction on one connection. Its statements run in the order in which they are made,
 * and those that are not awaited one by one share a round trip.
 */
export class Sql {
  private readonly wakeups = new Set<string>();
  private readonly locks = new Map<string, Promise<unknown>>();
  private readonly followUps: (() => void)[] = [];
  private firstFailure?: Error;
  private hasEnded = false;

  constructor(
    private readonly client: pg.ClientBase,
    readonly manager: EntityManager,
  ) {}

  /** Of a statement that nobody waited for. Those after it fail only because it has. */
  get failure(): Error | undefined {
    return this.firstFailure;
  }

  async rows<Row>(row: z.ZodType<Row>, text: string, values: unknown[] = []): Promise<Row[]> {
    const { rows } = await this.open.query(text, values);
    return rows.map((record: unknown) => row.parse(record));
  }

  /** Answers with the number of rows that the statement returned or changed. */
  async run(text: string, values: unknown[] = []): Promise<number> {
    return (await this.open.query(text, values)).rowCount ?? 0;
  }

  /** Does not wait for the answer. If the statement fails, so does the transaction. */
  send(text: string, values: unknown[] = [], explain = (error: Error): Error => error): void {
    this.open.query(text, values, (error: Error | null) => {
      if (error) this.firstFailure ??= explain(error);
    });
  }

  table<Row extends ObjectLiteral>(schema: EntitySchema<Row>): Table<Row> {
    return new Table(this, schema);
  }

  /** Makes others who lock that name in this schema wait until the transaction ends. */
  async lock(name: string): Promise<void> {
    const text = 'SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || $1, 0))';
    const taken = this.locks.get(name) ?? this.run(text, [name]);
    this.locks.set(name, taken);
    await taken;
  }

  /** After the commit, wakes those in any replica who listen for that name or for that tenant. */
  touch(tenantId: string, name: string): void {
    this.wakeups.add(`${tenantId} ${name}`);
  }

  hasTouched(tenantId: string, name: string): boolean {
    return this.wakeups.has(`${tenantId} ${name}`);
  }

  /** It runs only if the transaction has committed, and before anyone is woken. */
  afterCommit(followUp: () => void): void {
    this.followUps.push(followUp);
  }

  committed(): void {
    for (const followUp of this.followUps) followUp();
  }

  /** Takes no more statements, and fails with this reason, whatever else has gone wrong. */
  abandon(reason: Error): never {
    [this.firstFailure, this.hasEnded] = [reason, true];
    throw reason;
  }

  /** Takes no more statements, since its connection goes to another. Gives what it has touched. */
  end(): string[] {
    this.hasEnded = true;
    return [...this.wakeups];
  }

  private get open(): pg.ClientBase {
    if (this.hasEnded) throw new Error('The transaction has ended.');
    return this.client;
  }
}

/** A `bytea` in a row. `instanceof` would not do: Jest gives each test file its own globals. */
export const bytes = z.custom<Buffer>((value) => Buffer.isBuffer(value));
