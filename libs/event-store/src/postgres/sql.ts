import type { EntityManager, QueryRunner } from 'typeorm';
import { z } from 'zod';

/** One open transaction on one connection. */
export class Sql {
  constructor(private readonly runner: QueryRunner) {}

  get manager(): EntityManager {
    return this.runner.manager;
  }

  async rows<Row>(row: z.ZodType<Row>, text: string, values: unknown[] = []): Promise<Row[]> {
    const { records } = await this.runner.query(text, values, true);
    return records.map((record: unknown) => row.parse(record));
  }

  /** Answers with the number of rows that the statement returned or changed. */
  async run(text: string, values: unknown[] = []): Promise<number> {
    const { affected } = await this.runner.query(text, values, true);
    return affected ?? 0;
  }

  /** Makes others who lock that name in this schema wait until the transaction ends. */
  async lock(name: string): Promise<void> {
    await this.run('SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || $1, 0))', [
      name,
    ]);
  }
}

/** A `bytea` in a row. `instanceof` would not do: Jest gives each test file its own globals. */
export const bytes = z.custom<Buffer>((value) => Buffer.isBuffer(value));
