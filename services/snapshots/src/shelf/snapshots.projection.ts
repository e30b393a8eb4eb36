import { create } from '@bufbuild/protobuf';
import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import {
  DEFAULT_HOST,
  present,
  type Snapshot,
  SnapshotReason,
  SnapshotSchema,
  SnapshotState,
} from '@sessionboxer/contracts';
import { messageColumn, type Projection, TENANT_COLUMN } from '@sessionboxer/event-store';
import { EntitySchema } from 'typeorm';
import { type Shelf, shelf, type ShelfEventSchema } from './shelf.js';

export type JobKind = 'commit' | 'rebuild' | 'prune';

export interface SnapshotRow {
  tenantId: string;
  id: string;
  sessionId: string;
  ordinal: number;
  /** False once it, or its session, is deleted. */
  listed: boolean;
  /** The job that it waits for. Redis holds only a copy of this. */
  job: JobKind | null;
  view: Snapshot;
}

export const snapshotRows = new EntitySchema<SnapshotRow>({
  name: 'snapshots',
  columns: {
    tenantId: { ...TENANT_COLUMN, primary: true },
    id: { type: 'uuid', primary: true },
    sessionId: { type: 'uuid', name: 'session_id' },
    ordinal: { type: 'integer' },
    listed: { type: 'boolean' },
    job: { type: 'text', nullable: true },
    view: messageColumn(SnapshotSchema, 'view'),
  },
});

export const snapshotsProjection: Projection<Shelf, ShelfEventSchema> = {
  aggregate: shelf,
  tables: [snapshotRows],
  async apply(sql, { tenantId, key: sessionId, events }) {
    const rows = sql.table(snapshotRows);
    const amend = async (id: string, fields: Partial<Snapshot>, columns = {}): Promise<void> => {
      const [row] = await rows.find({ tenantId, id });
      // A push may end after its snapshot has gone.
      if (!row) return;
      rows.update({ tenantId, id }, { ...columns, view: { ...row.view, ...fields } });
    };
    const settle = (id: string, fields: Partial<Snapshot>): Promise<void> =>
      amend(id, fields, { job: null });

    for (const { event, at } of events) {
      switch (event.$typeName) {
        case 'snapshots.v1.SnapshotRequested': {
          const { id, reason } = present(event.snapshot, 'snapshot');
          const place = { id, sessionId, ordinal: event.ordinal };
          const createdAt = timestampFromDate(at);
          const view = create(SnapshotSchema, {
            ...place,
            // To a client, a move is a rebuild on another host.
            reason: reason === SnapshotReason.MOVE ? SnapshotReason.REBUILD : reason,
            state: SnapshotState.PENDING,
            createdAt,
          });
          rows.insert({
            tenantId,
            ...place,
            listed: true,
            job: reason === SnapshotReason.REBUILD ? 'rebuild' : 'commit',
            view,
          });
          break;
        }
        case 'snapshots.v1.PointFixed':
          await amend(event.snapshotId, { host: event.host ?? DEFAULT_HOST });
          break;
        case 'snapshots.v1.SnapshotPushed':
          await amend(event.snapshotId, { pushed: true });
          break;
        case 'snapshots.v1.SnapshotReady':
          await settle(event.snapshotId, { state: SnapshotState.READY, image: event.image });
          break;
        case 'snapshots.v1.SnapshotFailed':
          await settle(event.snapshotId, {
            state: SnapshotState.FAILED,
            error: event.error,
            pinned: false,
          });
          break;
        case 'snapshots.v1.SnapshotChanged':
          await amend(event.snapshotId, { name: event.name, pinned: event.pinned });
          break;
        case 'snapshots.v1.SnapshotDeleted':
          rows.update({ tenantId, id: event.snapshotId }, { listed: false, job: 'prune' });
          break;
        case 'snapshots.v1.ImageRemoved':
          rows.delete({ tenantId, id: event.snapshotId });
          break;
        case 'snapshots.v1.ShelfClosed':
          rows.update({ tenantId, sessionId }, { listed: false });
          break;
      }
    }
  },
};
