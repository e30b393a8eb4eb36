import { create } from '@bufbuild/protobuf';
import { type Prompt, type Queue, QueueSchema, type Snapshot } from '@sessionboxer/contracts';
import { messageColumn, TENANT_COLUMN, type Transaction } from '@sessionboxer/event-store';
import { EntitySchema, In } from 'typeorm';
import type { ShelfEvent } from './shelf.js';

interface QueueRow {
  tenantId: string;
  snapshotId: string;
  sessionId: string;
  queue: Queue;
}

/** The queue at each snapshot. Not in events, which outlive a deleted session that has forks. */
export const snapshotQueues = new EntitySchema<QueueRow>({
  name: 'snapshot_queues',
  columns: {
    tenantId: { ...TENANT_COLUMN, primary: true },
    snapshotId: { type: 'uuid', name: 'snapshot_id', primary: true },
    sessionId: { type: 'uuid', name: 'session_id' },
    queue: messageColumn(QueueSchema, 'queue'),
  },
});

export async function keepQueue(
  { manager, tenantId }: Transaction,
  place: { sessionId: string; snapshotId: string },
  prompts: Prompt[],
): Promise<void> {
  if (prompts.length === 0) return;
  await manager.insert(snapshotQueues, {
    tenantId,
    ...place,
    queue: create(QueueSchema, { prompts }),
  });
}

export async function withQueues(
  { manager, tenantId }: Transaction,
  snapshots: Snapshot[],
): Promise<Snapshot[]> {
  const rows = await manager.findBy(snapshotQueues, {
    tenantId,
    snapshotId: In(snapshots.map(({ id }) => id)),
  });
  const queues = new Map(rows.map(({ snapshotId, queue }) => [snapshotId, queue.prompts]));
  return snapshots.map((snapshot) => ({
    ...snapshot,
    queuedMessages: queues.get(snapshot.id) ?? [],
  }));
}

export async function eraseQueues(
  { manager, tenantId }: Transaction,
  sessionId: string,
  events: readonly ShelfEvent[],
): Promise<void> {
  for (const event of events) {
    if (event.$typeName === 'snapshots.v1.SnapshotDeleted') {
      await manager.delete(snapshotQueues, { tenantId, snapshotId: event.snapshotId });
    } else if (event.$typeName === 'snapshots.v1.ShelfClosed') {
      await manager.delete(snapshotQueues, { tenantId, sessionId });
    }
  }
}
