import { CREATE_CALL_RATES, isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Policy1798156803000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE actions (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        session_id uuid,
        created_at timestamptz NOT NULL,
        due_at timestamptz,
        status smallint,
        approval bytea,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON actions (tenant_id, created_at, id);
      CREATE INDEX ON actions (tenant_id, session_id);
      CREATE INDEX ON actions (due_at) WHERE due_at IS NOT NULL;
      ${isolateByTenant('actions')}
      ${CREATE_CALL_RATES}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE actions, call_rates');
  }
}
