import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = ['teams', 'members', 'secret_hashes', 'key_uses', 'sealed_values'];

export class Tenants1798156801000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE teams (
        tenant_id uuid PRIMARY KEY,
        name text NOT NULL,
        terms bytea NOT NULL,
        created_at timestamptz NOT NULL
      );
      CREATE TABLE members (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        subject text,
        created_at timestamptz NOT NULL,
        view bytea NOT NULL,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON members (subject);
      CREATE TABLE secret_hashes (
        sha256 bytea PRIMARY KEY,
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        user_id uuid,
        view bytea
      );
      CREATE INDEX ON secret_hashes (tenant_id, id);
      CREATE TABLE key_uses (
        tenant_id uuid NOT NULL,
        key_id uuid NOT NULL,
        used_at timestamptz NOT NULL,
        PRIMARY KEY (tenant_id, key_id)
      );
      CREATE TABLE sealed_values (
        tenant_id uuid NOT NULL,
        name text NOT NULL,
        sealed bytea NOT NULL,
        PRIMARY KEY (tenant_id, name)
      );
      ${TABLES.map(isolateByTenant).join('')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE ${TABLES.join()}`);
  }
}
