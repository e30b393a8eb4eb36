import { create } from '@bufbuild/protobuf';
import {
  ActorKind,
  ForkAttachedSchema,
  type ForkDeleted,
  ForkDetachedSchema,
  type ForkRequested,
  ForkSourceLostSchema,
  ForkSourceReadySchema,
  type PointFixed,
  Refusal,
  SnapshotFailedSchema,
  type SnapshotImage,
  SnapshotReadySchema,
  SnapshotReason,
  SnapshotRequestedSchema,
  type WantedSnapshot,
} from '@sessionboxer/contracts';
import { boxSourceLost, boxSourceReady } from './own-box.js';
import { type ShelfCommand, type ShelfEvent, type Shelved, shelved } from './shelf.js';

const MAX_HELD_BY_AGENT = 20;
const MAX_PENDING = 25;

export function requestSnapshot(snapshot: WantedSnapshot): ShelfCommand {
  return ({ life, lastOrdinal }) =>
    life === 'open'
      ? [create(SnapshotRequestedSchema, { snapshot, ordinal: lastOrdinal + 1 })]
      : [];
}

export function checkAgentLimit({ wantedBy, reason }: WantedSnapshot): ShelfCommand {
  return ({ snapshots }) => {
    if (wantedBy?.kind !== ActorKind.SELF || reason !== SnapshotReason.MANUAL) return [];
    const held = snapshots.filter(
      (it) => it.byAgent && it.reason === reason && ['pending', 'ready'].includes(it.state),
    );
    if (held.length < MAX_HELD_BY_AGENT) return [];
    const message = `An agent may hold ${MAX_HELD_BY_AGENT} snapshots. Ask the user to delete some.`;
    throw new Refusal('conflict', 'too_many_snapshots', message);
  };
}

export const checkBacklog: ShelfCommand = ({ snapshots }) => {
  if (snapshots.filter(({ state }) => state === 'pending').length < MAX_PENDING) return [];
  const message = `${MAX_PENDING} snapshots of this session are still being taken. Wait for those.`;
  throw new Refusal('conflict', 'too_many_pending', message);
};

export function completeSnapshot(point: PointFixed, image: SnapshotImage): ShelfCommand {
  return (state) => {
    const snapshot = shelved(state, point.snapshotId);
    if (snapshot?.state !== 'pending') return [];
    const { id: snapshotId, ordinal, forks } = snapshot;
    const { ownEntries = 0, runningMessageId } = point.point ?? {};
    const ready = {
      ...snapshot,
      image,
      point: { ownEntries, runningMessageId, conversationId: point.conversationId },
    };
    return [
      point,
      create(SnapshotReadySchema, { snapshotId, ordinal, image }),
      ...forks.map(({ id }) => sourceFor(id, ready)),
      ...(snapshot.box ? [boxSourceReady(ready)] : []),
    ];
  };
}

export function failSnapshot(snapshotId: string, error: string): ShelfCommand {
  return (state) => {
    const snapshot = shelved(state, snapshotId);
    if (snapshot?.state !== 'pending') return [];
    const reason = `Its snapshot failed: ${error}`;
    return [
      create(SnapshotFailedSchema, { snapshotId, error }),
      ...snapshot.forks.map(({ id }) => create(ForkSourceLostSchema, { forkId: id, reason })),
      ...(snapshot.box ? [boxSourceLost(snapshotId, error)] : []),
    ];
  };
}

/** A fork of a pending snapshot gets its answer when that settles. */
export function attachFork({ forkId, snapshotId, title }: ForkRequested): ShelfCommand {
  return (state) => {
    const snapshot = shelved(state, snapshotId);
    if (!snapshot || snapshot.state === 'deleted' || snapshot.state === 'failed') {
      const reason = `Its snapshot ${snapshot?.state === 'failed' ? 'failed' : 'was deleted'}.`;
      return [create(ForkSourceLostSchema, { forkId, reason })];
    }
    const attached = create(ForkAttachedSchema, { forkId, snapshotId, title });
    return snapshot.state === 'ready' ? [attached, sourceFor(forkId, snapshot)] : [attached];
  };
}

export function detachFork({ forkId, snapshotId }: ForkDeleted): ShelfCommand {
  return (state) =>
    shelved(state, snapshotId)?.forks.some(({ id }) => id === forkId)
      ? [create(ForkDetachedSchema, { forkId, snapshotId })]
      : [];
}

function sourceFor(forkId: string, { ordinal, image, point }: Shelved): ShelfEvent {
  return create(ForkSourceReadySchema, { forkId, ordinal, image: image?.reference, ...point });
}
