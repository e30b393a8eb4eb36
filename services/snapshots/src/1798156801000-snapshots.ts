import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Snapshots1798156801000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE snapshots (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        session_id uuid NOT NULL,
        ordinal integer NOT NULL,
        listed boolean NOT NULL,
        job text,
        view bytea NOT NULL,
        PRIMARY KEY (tenant_id, id),
        UNIQUE (tenant_id, session_id, ordinal)
      );
      CREATE INDEX ON snapshots (job) WHERE job IS NOT NULL;
      CREATE TABLE snapshot_queues (
        tenant_id uuid NOT NULL,
        snapshot_id uuid NOT NULL,
        session_id uuid NOT NULL,
        queue bytea NOT NULL,
        PRIMARY KEY (tenant_id, snapshot_id)
      );
      CREATE INDEX ON snapshot_queues (tenant_id, session_id);
      CREATE TABLE merges_due (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        urgent boolean NOT NULL,
        changed_at timestamptz NOT NULL,
        PRIMARY KEY (tenant_id, session_id)
      );
      CREATE TABLE loans (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        snapshot_id uuid NOT NULL,
        PRIMARY KEY (tenant_id, session_id, snapshot_id)
      );
      CREATE INDEX ON loans (tenant_id, snapshot_id);
      ${['snapshots', 'snapshot_queues', 'merges_due', 'loans'].map(isolateByTenant).join('')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE snapshots, snapshot_queues, merges_due, loans');
  }
}
