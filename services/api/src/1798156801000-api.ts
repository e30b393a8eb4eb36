import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Api1798156801000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE keyed_requests (
        tenant_id uuid NOT NULL,
        request_id uuid NOT NULL,
        fingerprint bytea NOT NULL,
        sealed_response bytea,
        answered_at timestamptz,
        PRIMARY KEY (tenant_id, request_id)
      );
      CREATE INDEX ON keyed_requests (answered_at) WHERE sealed_response IS NOT NULL;
      ${isolateByTenant('keyed_requests')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE keyed_requests');
  }
}
