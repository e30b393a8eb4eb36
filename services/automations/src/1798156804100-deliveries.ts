import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Deliveries1798156804100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE deliveries (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        webhook_id uuid NOT NULL,
        created_at timestamptz NOT NULL,
        due_at timestamptz NOT NULL,
        view bytea NOT NULL,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON deliveries (tenant_id, webhook_id, created_at, id);
      CREATE INDEX ON deliveries (due_at);
      ${isolateByTenant('deliveries')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deliveries');
  }
}
