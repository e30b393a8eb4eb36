import { create } from '@bufbuild/protobuf';
import {
  type ChangeSnapshotRequest,
  checkedTitle,
  Refusal,
  SnapshotChangedSchema,
} from '@sessionboxer/contracts';
import { noSuchSnapshot } from './deleting.js';
import { type ShelfCommand, shelved } from './shelf.js';

export function changeSnapshot(change: ChangeSnapshotRequest): ShelfCommand {
  return (state) => {
    const { snapshotId } = change;
    const before = shelved(state, snapshotId);
    if (!before || before.state === 'deleted' || state.life !== 'open') throw noSuchSnapshot();
    if (change.pinned && before.state === 'failed') {
      const message = `Snapshot ${before.ordinal} failed, so it holds nothing to keep. Pin another.`;
      throw new Refusal('conflict', 'snapshot_failed', message);
    }
    const given = change.name ?? before.name;
    const name = given ? checkedTitle(given, 'name') : undefined;
    const wasPinned = before.pinned ?? false;
    const pinned = change.pinned ?? wasPinned;
    if (name === before.name && pinned === wasPinned) return [];
    return [create(SnapshotChangedSchema, { snapshotId, name, pinned })];
  };
}
