import { type Projection, type Sql, TENANT_COLUMN } from '@sessionboxer/event-store';
import { EntitySchema } from 'typeorm';
import { z } from 'zod';
import { type Shelf, shelf, type ShelfEvent, type ShelfEventSchema } from '../shelf/shelf.js';
import { surplusPushes, unpushed } from './pushes.js';

const CAUSES: readonly ShelfEvent['$typeName'][] = [
  'snapshots.v1.SnapshotReady',
  'snapshots.v1.SnapshotDeleted',
  'snapshots.v1.MergeEnded',
  'snapshots.v1.SnapshotPushed',
  'snapshots.v1.PushWithdrawn',
  'snapshots.v1.ShelfEmptied',
];

interface PushDueRow {
  tenantId: string;
  sessionId: string;
  /** That of each snapshot which is to be pushed. */
  hosts: string[];
  /** The registry has something to delete. */
  hasSurplus: boolean;
}

const pushesDue = new EntitySchema<PushDueRow>({
  name: 'pushes_due',
  columns: {
    tenantId: { ...TENANT_COLUMN, primary: true },
    sessionId: { type: 'uuid', name: 'session_id', primary: true },
    hosts: { type: 'text', array: true },
    hasSurplus: { type: 'boolean', name: 'has_surplus' },
  },
});

/** It is kept without a registry too, so that one which is set up later gets all there is. */
export const pushesDueProjection: Projection<Shelf, ShelfEventSchema> = {
  aggregate: shelf,
  tables: [pushesDue],
  apply(sql, { tenantId, key: sessionId, events, state }) {
    if (!events.some(({ event }) => CAUSES.includes(event.$typeName))) return;
    const hosts = unpushed(state)
      .flatMap((it) => it.hosts?.[0] ?? [])
      .toSorted();
    const hasSurplus = surplusPushes(state).length > 0;
    if (hosts.length === 0 && !hasSurplus) sql.table(pushesDue).delete({ tenantId, sessionId });
    else sql.table(pushesDue).put({ tenantId, sessionId, hosts, hasSurplus });
  },
};

/** At random, so that sessions whose pushes keep failing cannot shut the others out. */
export function sessionsToPush(
  sql: Sql,
  hostsUp: readonly string[],
  limit: number,
): Promise<{ tenantId: string; sessionId: string }[]> {
  return sql.rows(
    z.object({ tenantId: z.string(), sessionId: z.string() }),
    `SELECT tenant_id AS "tenantId", session_id AS "sessionId" FROM pushes_due
      WHERE has_surplus OR hosts && $1 ORDER BY random() LIMIT $2`,
    [hostsUp, limit],
  );
}

export async function countUnpushed(sql: Sql, host: string): Promise<number> {
  const [row] = await sql.rows(
    z.object({ count: z.number() }),
    'SELECT count(*)::int FROM pushes_due, unnest(hosts) AS host WHERE host = $1',
    [host],
  );
  return row?.count ?? 0;
}
