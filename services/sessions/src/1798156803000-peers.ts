import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Peers1798156803000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions
        ADD ancestors uuid[] NOT NULL DEFAULT '{}',
        ADD alive boolean NOT NULL DEFAULT false;
      CREATE INDEX ON sessions (tenant_id, parent_id) WHERE parent_id IS NOT NULL AND alive;
      ALTER TABLE messages
        ADD sender_id uuid,
        ADD sent_at timestamptz NOT NULL DEFAULT now();
      CREATE INDEX ON messages (tenant_id, session_id, sender_id, sent_at) WHERE sender_id IS NOT NULL;
      CREATE INDEX messages_by_turn ON messages (tenant_id, session_id, after_entry);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions DROP ancestors, DROP alive;
      ALTER TABLE messages DROP sender_id, DROP sent_at;
      DROP INDEX messages_by_turn;
    `);
  }
}
