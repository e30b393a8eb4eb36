import { present } from '@sessionboxer/contracts';
import { type Projection, TENANT_COLUMN } from '@sessionboxer/event-store';
import { EntitySchema } from 'typeorm';
import { type Shelf, shelf, type ShelfEventSchema } from '../shelf/shelf.js';
import { isCrowded, rewritableRuns } from './merging.js';

interface MergeDueRow {
  tenantId: string;
  sessionId: string;
  /** It does not wait until the shelf has been quiet for a while. */
  urgent: boolean;
  changedAt: Date;
}

export const mergesDue = new EntitySchema<MergeDueRow>({
  name: 'merges_due',
  columns: {
    tenantId: { ...TENANT_COLUMN, primary: true },
    sessionId: { type: 'uuid', name: 'session_id', primary: true },
    urgent: { type: 'boolean' },
    changedAt: { type: 'timestamptz', name: 'changed_at' },
  },
});

export const mergesDueProjection: Projection<Shelf, ShelfEventSchema> = {
  aggregate: shelf,
  tables: [mergesDue],
  apply(sql, { tenantId, key: sessionId, events, state }) {
    const runs = state.needsReview ? rewritableRuns(state).flat() : [];
    const changedAt = present(events.at(-1), 'event').at;
    if (state.merge || runs.some(({ layers }) => layers.length > 1)) {
      const urgent = state.merge !== undefined || runs.some(isCrowded);
      sql.table(mergesDue).put({ tenantId, sessionId, urgent, changedAt });
    } else {
      sql.table(mergesDue).delete({ tenantId, sessionId });
    }
  },
};
