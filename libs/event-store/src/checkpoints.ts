import { deserialize, serialize } from 'node:v8';
import { z } from 'zod';
import { bytes, type Sql } from './postgres/sql.js';

/** A load folds fewer events than this, however long the stream is. */
export const CHECKPOINT_EVERY = 25;

export interface Folded<State> {
  readonly state: State;
  readonly version: number;
}

export interface CheckpointKey {
  readonly tenantId: string;
  readonly stream: string;
  readonly revision: number;
}

export async function readCheckpoint<State>(
  sql: Sql,
  { tenantId, stream, revision }: CheckpointKey,
): Promise<Folded<State> | undefined> {
  // The revision vouches for the shape: only this same fold writes checkpoints with it.
  const state = bytes.transform((stored): unknown => deserialize(stored)).pipe(z.custom<State>());
  const [checkpoint] = await sql.rows<Folded<State>>(
    z.object({ version: z.number(), state }),
    'SELECT version, state FROM checkpoints WHERE tenant_id = $1 AND stream = $2 AND revision = $3',
    [tenantId, stream, revision],
  );
  return checkpoint;
}

export async function writeCheckpoint<State>(
  sql: Sql,
  { tenantId, stream, revision }: CheckpointKey,
  { state, version }: Folded<State>,
): Promise<void> {
  await sql.run(
    `INSERT INTO checkpoints (tenant_id, stream, revision, version, state)
     VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (tenant_id, stream) DO UPDATE SET revision = $3, version = $4, state = $5`,
    [tenantId, stream, revision, version, serialize(state)],
  );
}
