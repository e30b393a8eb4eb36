import { isolateByTenant } from '@sessionboxer/event-store';
import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Sessions1798156801000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE sessions (
        tenant_id uuid NOT NULL,
        id uuid NOT NULL,
        created_at timestamptz NOT NULL,
        parent_id uuid,
        awaited_origin_id uuid,
        box_settled boolean NOT NULL,
        view bytea NOT NULL,
        PRIMARY KEY (tenant_id, id)
      );
      CREATE INDEX ON sessions (tenant_id, created_at, id);
      CREATE INDEX ON sessions (tenant_id, parent_id) WHERE parent_id IS NOT NULL;
      CREATE INDEX ON sessions (tenant_id, awaited_origin_id) WHERE awaited_origin_id IS NOT NULL;
      CREATE TABLE messages (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        id uuid NOT NULL,
        prompt bytea NOT NULL,
        after_entry integer,
        ending bytea,
        PRIMARY KEY (tenant_id, session_id, id)
      );
      CREATE TABLE transcript_segments (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        position integer NOT NULL,
        source_id uuid NOT NULL,
        length integer NOT NULL,
        skip integer NOT NULL,
        PRIMARY KEY (tenant_id, session_id, position)
      );
      CREATE INDEX ON transcript_segments (tenant_id, source_id);
      CREATE TABLE branches (
        tenant_id uuid NOT NULL,
        session_id uuid NOT NULL,
        after_entry integer NOT NULL,
        branch bytea NOT NULL,
        PRIMARY KEY (tenant_id, session_id, after_entry)
      );
      ${['sessions', 'messages', 'transcript_segments', 'branches'].map(isolateByTenant).join('')}
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE sessions, messages, transcript_segments, branches');
  }
}
