import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Attachments1798156802050 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE attachments (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        upload bytea NOT NULL,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE TABLE attachment_uses (
        tenant_id uuid NOT NULL,
        attachment_id uuid NOT NULL,
        session_id uuid NOT NULL,
        entry integer NOT NULL,
        PRIMARY KEY (tenant_id, attachment_id, session_id, entry)
      );
      ${['attachments', 'attachment_uses'].map(isolateByTenant).join('')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE attachments, attachment_uses');
  }
}
