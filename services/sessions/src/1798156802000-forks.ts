import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Forks1798156802000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions
        ADD in_hidden_turn boolean NOT NULL DEFAULT false,
        ADD due_at timestamptz;
      CREATE INDEX ON sessions (due_at) WHERE due_at IS NOT NULL;
      CREATE TABLE forks (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        family_id uuid NOT NULL,
        origin bytea NOT NULL,
        created_at timestamptz,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON forks (tenant_id, family_id);
      ${isolateByTenant('forks')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE forks;
      ALTER TABLE sessions DROP in_hidden_turn, DROP due_at;
    `);
  }
}
