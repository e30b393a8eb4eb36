import type { Sql } from '@sessionboxer/event-store';
import { z } from 'zod';

const ofSession = z.object({ tenantId: z.string(), sessionId: z.string() });

export const dueJob = z.union([
  ofSession.extend({ job: z.enum(['commit', 'rebuild', 'prune']), id: z.string() }),
  ofSession.extend({ job: z.enum(['merge', 'push']) }),
]);

export type DueJob = z.output<typeof dueJob>;

/** In the order of the snapshots, and then the merges of shelves that are crowded or quiet. */
export function findDueJobs(sql: Sql, quietSince: Date): Promise<DueJob[]> {
  return sql.rows(
    dueJob,
    `SELECT tenant_id AS "tenantId", session_id AS "sessionId", job, id, ordinal
     FROM snapshots WHERE job IS NOT NULL
     UNION ALL
     SELECT tenant_id, session_id, 'merge', NULL, NULL FROM merges_due WHERE urgent OR changed_at < $1
     ORDER BY ordinal`,
    [quietSince],
  );
}

/** Someone waits for a snapshot, and nobody for its removal. */
const RANK: Record<DueJob['job'], number> = { commit: 0, rebuild: 0, prune: 1, merge: 2, push: 0 };

/**
 * Each session's next job, with a BullMQ priority that takes tenants in turn: every tenant's first
 * job goes before any tenant's second. `due` is in the order of the snapshots.
 */
export function inFairOrder(due: readonly DueJob[]): { data: DueJob; priority: number }[] {
  const urgentFirst = due.toSorted((one, other) => RANK[one.job] - RANK[other.job]);
  const bySession = Map.groupBy(urgentFirst, ({ sessionId }) => sessionId);
  const next = [...bySession.values()].flatMap((jobs) => jobs.slice(0, 1));
  return [...Map.groupBy(next, ({ tenantId }) => tenantId).values()].flatMap((jobs) =>
    jobs.map((data, index) => ({ data, priority: index + 1 })),
  );
}
