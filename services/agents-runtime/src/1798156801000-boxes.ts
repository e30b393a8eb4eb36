import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Boxes1798156801000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE boxes (
        session_id uuid PRIMARY KEY,
        tenant_id uuid NOT NULL,
        needs_keeper boolean NOT NULL,
        removed boolean NOT NULL
      );
      CREATE INDEX ON boxes (session_id) WHERE needs_keeper;
      ${isolateByTenant('boxes')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE boxes');
  }
}
