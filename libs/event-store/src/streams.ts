import { crc32 } from 'node:zlib';
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { type Envelope, EnvelopeSchema, keyOf, streamName, typeOf } from '@sessionboxer/contracts';
import { z } from 'zod';
import { codeOf, VersionConflict } from './postgres/errors.js';
import { bytes, type Sql } from './postgres/sql.js';

/** Changing it would reorder the events that wait in an outbox during the upgrade. */
export const OUTBOX_SHARDS = 4;

const UNIQUE_VIOLATION = '23505';

const INSERT_MANY = `
  WITH batch AS (
    SELECT * FROM unnest($3::integer[], $4::text[], $5::bytea[], $6::boolean[])
      AS batch (version, type, envelope, goes_out)
  ), queued AS (
    INSERT INTO outbox (shard, tenant_id, envelope)
    SELECT $7, $1, envelope FROM batch WHERE goes_out ORDER BY version
  )
  INSERT INTO events (tenant_id, stream, version, type, envelope)
  SELECT $1::uuid, $2, version, type, envelope FROM batch`;
/** Most appends are of one event, which arrays would send in hexadecimal, and then sort. */
const INSERT_ONE = `
  WITH queued AS (INSERT INTO outbox (shard, tenant_id, envelope) SELECT $7, $1, $5 WHERE $6)
  INSERT INTO events (tenant_id, stream, version, type, envelope)
  VALUES ($1::uuid, $2, $3, $4, $5::bytea)`;

export const storedEnvelope = bytes.transform((stored) => fromBinary(EnvelopeSchema, stored));
export const envelopeRow = z.object({ envelope: storedEnvelope }).transform((row) => row.envelope);

const versionRow = z.object({ version: z.number() });

export function shardOf(stream: string): number {
  return crc32(keyOf(stream)) % OUTBOX_SHARDS;
}

export function outboxName(shard: number): string {
  return streamName('outbox', String(shard));
}

export function encodeEnvelope(envelope: Envelope): Buffer {
  return Buffer.from(toBinary(EnvelopeSchema, envelope));
}

export interface ReadLimits {
  readonly count: number;
  /** The event that passes it is the last to be read. */
  readonly bytes: number;
}

/** The SQL of one tenant's stream. */
export class Stream {
  constructor(
    private readonly sql: Sql,
    private readonly tenantId: string,
    readonly name: string,
  ) {}

  /** Queues the stream's writers, who would otherwise race and repeat their work. */
  lock(): Promise<void> {
    return this.sql.lock(`${this.tenantId}/${this.name}`);
  }

  async version(): Promise<number> {
    const [row] = await this.sql.rows(
      versionRow,
      `SELECT version FROM events WHERE tenant_id = $1 AND stream = $2
       ORDER BY version DESC LIMIT 1`,
      [this.tenantId, this.name],
    );
    return row?.version ?? 0;
  }

  read(afterVersion: number, limits: ReadLimits): Promise<Envelope[]> {
    return this.sql.rows(
      envelopeRow,
      `SELECT envelope FROM (
         SELECT version, envelope,
                sum(length(envelope)) OVER (ORDER BY version) - length(envelope) AS bytes_before
         FROM events WHERE tenant_id = $1 AND stream = $2 AND version > $3
         ORDER BY version LIMIT $4
       ) page WHERE bytes_before < $5 ORDER BY version`,
      [this.tenantId, this.name, afterVersion, limits.count, limits.bytes],
    );
  }

  async *pages(afterVersion: number): AsyncGenerator<Envelope[]> {
    const count = 500;
    for (let after = afterVersion, full = true; full;) {
      const page = await this.read(after, { count, bytes: Number.MAX_SAFE_INTEGER });
      if (page.length > 0) yield page;
      after = page.at(-1)?.version ?? after;
      full = page.length === count;
    }
  }

  /** The newest event, or the newest of one type. */
  async last(type?: string): Promise<Envelope | undefined> {
    const [envelope] = await this.sql.rows(
      envelopeRow,
      `SELECT envelope FROM events
       WHERE tenant_id = $1 AND stream = $2 AND type = coalesce($3, type)
       ORDER BY version DESC LIMIT 1`,
      [this.tenantId, this.name, type],
    );
    return envelope;
  }

  /** Stores the events and their outbox rows. The transaction fails if a version is taken. */
  insert(envelopes: readonly Envelope[], published: ReadonlySet<string>): void {
    const shard = shardOf(this.name);
    const types = envelopes.map(typeOf);
    const goesOut = types.map((type) => published.has(type));
    const columns = [
      envelopes.map((it) => it.version),
      types,
      envelopes.map(encodeEnvelope),
      goesOut,
    ];
    const [text, values] =
      envelopes.length === 1 ? [INSERT_ONE, columns.flat()] : [INSERT_MANY, columns];
    this.sql.send(text, [this.tenantId, this.name, ...values, shard], (error) =>
      codeOf(error) === UNIQUE_VIOLATION
        ? new VersionConflict(this.name, (envelopes[0]?.version ?? 1) - 1)
        : error,
    );
    this.touch();
    if (goesOut.includes(true)) this.sql.touch(this.tenantId, outboxName(shard));
  }

  /** Wakes those who watch the stream, even if it has no new event. */
  touch(): void {
    this.sql.touch(this.tenantId, this.name);
  }

  /** Erases all but the newest event, which stays to say that the thing is gone. */
  async eraseHistory(): Promise<void> {
    await this.erase('<', await this.version());
  }

  eraseAfter(version: number): Promise<void> {
    return this.erase('>', version);
  }

  private async erase(side: '<' | '>', version: number): Promise<void> {
    await this.sql.run(
      `WITH folded AS (DELETE FROM checkpoints WHERE tenant_id = $1 AND stream = $2)
       DELETE FROM events WHERE tenant_id = $1 AND stream = $2 AND version ${side} $3`,
      [this.tenantId, this.name, version],
    );
  }
}
