import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Automations1798156803000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE schedules (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        owner_id uuid,
        target_id uuid,
        created_at timestamptz NOT NULL,
        due_at timestamptz,
        view bytea NOT NULL,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON schedules (due_at) WHERE due_at IS NOT NULL;
      CREATE TABLE runs (
        tenant_id uuid NOT NULL,
        schedule_id uuid NOT NULL,
        id uuid NOT NULL,
        created_at timestamptz NOT NULL,
        view bytea NOT NULL,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON runs (tenant_id, schedule_id, created_at, id);
      CREATE TABLE notifications (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        id uuid NOT NULL,
        created_at timestamptz NOT NULL,
        view bytea NOT NULL,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON notifications (tenant_id, created_at, id);
      CREATE INDEX ON notifications (tenant_id, session_id);
      ${['schedules', 'runs', 'notifications'].map(isolateByTenant).join('')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE schedules, runs, notifications');
  }
}
