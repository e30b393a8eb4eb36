import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Usage1798156804200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE box_runs (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        started_at timestamptz NOT NULL,
        ended_at timestamptz
      );
      CREATE INDEX ON box_runs (tenant_id, session_id);
      CREATE TABLE usage_days (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        day date NOT NULL,
        lineage uuid[] NOT NULL,
        turns integer NOT NULL,
        input_tokens bigint NOT NULL,
        output_tokens bigint NOT NULL,
        cached_tokens bigint NOT NULL,
        cost_usd double precision NOT NULL,
        disk_bytes double precision NOT NULL,
        PRIMARY KEY (tenant_id, session_id, day)
      );
      CREATE INDEX ON usage_days USING gin (lineage);
      ${['box_runs', 'usage_days'].map(isolateByTenant).join('')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE box_runs, usage_days');
  }
}
