import { Injectable } from '@nestjs/common';
import { CONFLICT, statusOf } from '@sessionboxer/docker';
import { EventStore } from '@sessionboxer/event-store';
import { imageRemoved } from '../shelf/deleting.js';
import { shelf, shelved } from '../shelf/shelf.js';
import { runOnShelf } from '../shelf/shelves.js';
import { Images } from './images.js';
import type { Assignment, Job } from './job.js';

@Injectable()
export class PruneJob implements Job {
  constructor(
    private readonly store: EventStore,
    private readonly images: Images,
  ) {}

  async run({ caller, sessionId, snapshotId, lease }: Assignment): Promise<'done'> {
    await this.images.remove(snapshotId).catch(async (error: unknown) => {
      // A deleted fork's box is about to go. Someone's own container may stay for good, and must
      // not hold up the session's other jobs: the sweep for stray images comes back to that one.
      if (statusOf(error) !== CONFLICT || !(await this.images.isUsedByOthers(snapshotId)))
        throw error;
    });
    const state = await this.store.transact(caller, (tx) => tx.load(shelf, sessionId));
    const container = shelved(state, snapshotId)?.chain?.container;
    const chain = state.snapshots.filter((it) => it.chain?.container === container);
    // With the last snapshot of a box goes what the next one would have been compared with.
    if (container !== undefined && chain.length === 1) await this.images.forget(container);
    await this.store.transact(caller, async (tx) => {
      await lease.check(tx.sql);
      await runOnShelf(tx, sessionId, imageRemoved(snapshotId));
    });
    return 'done';
  }
}
