import { create } from '@bufbuild/protobuf';
import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import {
  type Envelope,
  keyOf,
  type ParkedEvent,
  ParkedEventSchema,
  typeOf,
} from '@sessionboxer/contracts';
import { z } from 'zod';
import type { Sql } from '../postgres/sql.js';
import { encodeEnvelope, envelopeRow, storedEnvelope } from '../streams.js';

const SLOWEST_RETRY_SECONDS = 300;
const MAX_LISTED = 1_000;

/** The events of one key that a failing event holds up, that event first. */
export class ParkedLine {
  private readonly key: string;

  constructor(
    private readonly sql: Sql,
    private readonly envelope: Envelope,
  ) {
    this.key = keyOf(envelope.stream);
  }

  /** Also locks the line, so that a retry and a new arrival cannot overtake each other. */
  async head(): Promise<Envelope | undefined> {
    const [, [head]] = await Promise.all([
      this.sql.lock(`${this.envelope.tenantId}/parked/${this.key}`),
      this.sql.rows(
        envelopeRow,
        `SELECT envelope FROM parked_events WHERE tenant_id = $1 AND key = $2
       ORDER BY position LIMIT 1`,
        [this.envelope.tenantId, this.key],
      ),
    ]);
    return head;
  }

  async join(): Promise<void> {
    await this.sql.run(
      `INSERT INTO parked_events (tenant_id, id, key, envelope) VALUES ($1, $2, $3, $4)
       ON CONFLICT DO NOTHING`,
      [this.envelope.tenantId, this.envelope.id, this.key, encodeEnvelope(this.envelope)],
    );
  }

  async noteFailure(error: string): Promise<void> {
    await this.sql.run(
      `UPDATE parked_events SET error = $3, attempts = attempts + 1,
         retry_at = now() + least(2 ^ least(attempts, 20), $4) * interval '1 s'
       WHERE tenant_id = $1 AND id = $2`,
      [this.envelope.tenantId, this.envelope.id, error.replaceAll('\0', ''), SLOWEST_RETRY_SECONDS],
    );
  }

  async leave(): Promise<void> {
    await this.sql.run('DELETE FROM parked_events WHERE tenant_id = $1 AND id = $2', [
      this.envelope.tenantId,
      this.envelope.id,
    ]);
  }
}

/** The first event of each line. */
export function parkedHeads(sql: Sql, which: 'due' | 'all'): Promise<Envelope[]> {
  return sql.rows(
    envelopeRow,
    `SELECT envelope FROM (
       SELECT DISTINCT ON (tenant_id, key) envelope, retry_at FROM parked_events
       ORDER BY tenant_id, key, position
     ) heads WHERE $1 OR retry_at <= now() ORDER BY retry_at LIMIT $2`,
    [which === 'all', MAX_LISTED],
  );
}

export async function countParked(sql: Sql): Promise<number> {
  const counted = z.object({ count: z.coerce.number() });
  const [row] = await sql.rows(counted, 'SELECT count(*) FROM parked_events');
  return row?.count ?? 0;
}

export async function listParked(sql: Sql): Promise<ParkedEvent[]> {
  const rows = await sql.rows(
    z.object({
      envelope: storedEnvelope,
      error: z.string().nullable(),
      attempts: z.number(),
      parked_at: z.coerce.date(),
    }),
    'SELECT envelope, error, attempts, parked_at FROM parked_events ORDER BY position LIMIT $1',
    [MAX_LISTED],
  );
  return rows.map(({ envelope, error, attempts, parked_at }) =>
    create(ParkedEventSchema, {
      id: envelope.id,
      tenantId: envelope.tenantId,
      stream: envelope.stream,
      type: typeOf(envelope),
      error: error ?? undefined,
      attempts,
      parkedAt: timestampFromDate(parked_at),
    }),
  );
}
