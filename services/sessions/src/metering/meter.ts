// No read model: what a session has used still counts when its events have been erased.
import type { Transaction } from '@sessionboxer/event-store';
import type { SessionEvent, SessionState } from '../session/session.js';

interface Change {
  readonly before: SessionState;
  readonly events: readonly SessionEvent[];
  readonly state: SessionState;
}

export async function meter(
  tx: Transaction,
  sessionId: string,
  { before, events, state }: Change,
): Promise<void> {
  const [ran, runs] = [isRunning(before), isRunning(state)];
  if (runs && !ran)
    await tx.sql.run('INSERT INTO box_runs VALUES ($1, $2, now())', [tx.tenantId, sessionId]);
  if (ran && !runs) await endRun(tx, sessionId);

  const turns = events.filter((it) => it.$typeName === 'sessions.v1.TurnClosed');
  const tokensOf = (kind: 'input' | 'output' | 'cacheRead' | 'cacheWrite'): number =>
    turns.reduce((sum, { end }) => sum + (end?.usage?.tokens?.[kind] ?? 0), 0);
  const costUsd = (state.usage?.costUsd ?? 0) - (before.usage?.costUsd ?? 0);
  const isNews =
    runs !== ran || turns.length > 0 || costUsd > 0 || diskOf(state) !== diskOf(before);
  if (!isNews || !state.profile) return;
  await tx.sql.run(
    `INSERT INTO usage_days AS used
     VALUES ($1, $2, (now() AT TIME ZONE 'UTC')::date, $3, $4, $5, $6, $7, $8, $9)
     ON CONFLICT (tenant_id, session_id, day) DO UPDATE SET
       turns = used.turns + $4, input_tokens = used.input_tokens + $5,
       output_tokens = used.output_tokens + $6, cached_tokens = used.cached_tokens + $7,
       cost_usd = used.cost_usd + $8, disk_bytes = greatest(used.disk_bytes, $9)`,
    [
      tx.tenantId,
      sessionId,
      [...state.profile.ancestors, sessionId],
      turns.length,
      tokensOf('input'),
      tokensOf('output'),
      tokensOf('cacheRead') + tokensOf('cacheWrite'),
      Math.max(0, costUsd),
      Math.max(diskOf(before), diskOf(state)),
    ],
  );
}

export async function endRun(tx: Transaction, sessionId: string): Promise<void> {
  await tx.sql.run(
    `UPDATE box_runs SET ended_at = greatest(started_at, now())
     WHERE tenant_id = $1 AND session_id = $2 AND ended_at IS NULL`,
    [tx.tenantId, sessionId],
  );
}

export async function eraseUsage({ sql, tenantId }: Transaction): Promise<void> {
  for (const table of ['box_runs', 'usage_days'])
    await sql.run(`DELETE FROM ${table} WHERE tenant_id = $1`, [tenantId]);
}

function isRunning({ box }: SessionState): boolean {
  return box === 'up';
}

function diskOf({ boxBytes, snapshots }: SessionState): number {
  return boxBytes + snapshots.bytes;
}
