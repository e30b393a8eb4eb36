import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Quotas1798156804100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE sessions ADD disk_bytes double precision NOT NULL DEFAULT 0');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE sessions DROP disk_bytes');
  }
}
