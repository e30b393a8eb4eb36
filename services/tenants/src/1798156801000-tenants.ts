import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Tenants1798156801000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE api_keys (
        sha256 bytea PRIMARY KEY,
        tenant_id uuid NOT NULL,
        name text NOT NULL,
        user_id uuid NOT NULL
      );
      CREATE TABLE sealed_values (
        tenant_id uuid NOT NULL,
        name text NOT NULL,
        sealed bytea NOT NULL,
        PRIMARY KEY (tenant_id, name)
      );
      ${isolateByTenant('api_keys')}
      ${isolateByTenant('sealed_values')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE api_keys, sealed_values');
  }
}
