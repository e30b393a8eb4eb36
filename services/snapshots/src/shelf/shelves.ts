import { create } from '@bufbuild/protobuf';
import { Injectable } from '@nestjs/common';
import {
  BoxSnapshotsChangedSchema,
  type Caller,
  ForkDeletedSchema,
  type ForkRequested,
  ForkRequestedSchema,
  present,
  SessionDeletedSchema,
  SnapshotWantedSchema,
  TenantDeletedSchema,
  type WantedSnapshot,
} from '@sessionboxer/contracts';
import {
  eraseAudit,
  EventStore,
  Inbox,
  inSequence,
  type Outcome,
  type Transaction,
} from '@sessionboxer/event-store';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { borrow, inherit, loansFor } from '../loans/loans.js';
import { borrowerOf } from '../loans/loans.projection.js';
import { clearIfClosed, closeShelf } from './deleting.js';
import { attachBox } from './own-box.js';
import { eraseQueues } from './queues.js';
import { type Shelf, shelf, type ShelfCommand, type ShelfEvent, shelved } from './shelf.js';
import { attachFork, detachFork, requestSnapshot } from './taking.js';
import { withTotals } from './totals.js';

/** No stream: a name that is touched to say that some snapshot needs a job. */
export const JOBS_DUE = { kind: 'jobs', key: 'due' } as const;

/** The way of every change to a shelf. */
export async function runOnShelf(
  tx: Transaction,
  sessionId: string,
  ...commands: ShelfCommand[]
): Promise<Outcome<Shelf, ShelfEvent>> {
  const outcome = await tx.execute(
    shelf,
    sessionId,
    withTotals(inSequence(shelf, ...commands, clearIfClosed)),
  );
  const types = new Set(outcome.events.map((event) => event.$typeName));
  if (types.has('snapshots.v1.SnapshotRequested') || types.has('snapshots.v1.SnapshotDeleted')) {
    await tx.stream(JOBS_DUE.kind, JOBS_DUE.key).touch();
  }
  await eraseQueues(tx, sessionId, outcome.events);
  if (types.has('snapshots.v1.ShelfEmptied')) await tx.stream(shelf.kind, sessionId).eraseHistory();
  await passOnLayers(tx, outcome);
  return outcome;
}

async function passOnLayers(
  tx: Transaction,
  { events, state }: Outcome<Shelf, ShelfEvent>,
): Promise<void> {
  const given: string[] = [];
  for (const event of events) {
    if (event.$typeName === 'snapshots.v1.SnapshotDeleted') given.push(event.snapshotId);
    if (event.$typeName === 'snapshots.v1.ShelfClosed')
      given.push(...state.snapshots.map(({ id }) => id));
    if (event.$typeName !== 'snapshots.v1.ForkSourceReady') continue;
    const source = state.snapshots.find(({ ordinal }) => ordinal === event.ordinal);
    await runOnShelf(tx, event.forkId, borrow(loansFor(state, present(source, 'snapshot'))));
  }
  // Asked anew each time: a borrower may be forked while this waits for its shelf.
  for (let id = await borrowerOf(tx, given); id; id = await borrowerOf(tx, given))
    await runOnShelf(tx, id, inherit(given));
}

/** Takes in what sessions want: snapshots, and forks of them. */
@Injectable()
export class Shelves {
  constructor(
    inbox: Inbox,
    private readonly store: EventStore,
    private readonly services: Services,
  ) {
    inbox.on(SnapshotWantedSchema, (tx, id, { snapshot }) =>
      want(tx, id, present(snapshot, 'snapshot')),
    );
    inbox.on(ForkRequestedSchema, attach);
    inbox.on(ForkDeletedSchema, (tx, id, event) => runOnShelf(tx, id, detachFork(event)));
    inbox.on(BoxSnapshotsChangedSchema, (tx, id, event) => runOnShelf(tx, id, attachBox(event)));
    inbox.on(SessionDeletedSchema, (tx, id) => runOnShelf(tx, id, closeShelf));
    // All else goes as each of its sessions is deleted.
    inbox.on(TenantDeletedSchema, eraseAudit);
  }

  /**
   * Does now what the session's events will ask for, so that a client finds the snapshot of the
   * turn that it saw end, and finds a snapshot protected for just as long as its fork exists.
   * Refuses an unknown session.
   */
  async catchUp(caller: Caller, sessionId: string): Promise<void> {
    // Read first: a fork that was attached by then, and that `sessions` no longer has, is deleted.
    const before = await this.store.transact(caller, (tx) => tx.load(shelf, sessionId));
    const attached = before.snapshots.flatMap(({ id: snapshotId, forks }) =>
      forks.map(({ id: forkId }) => create(ForkDeletedSchema, { forkId, snapshotId })),
    );
    const { snapshots, forks, deletedForkIds, box } = await this.services.snapshotPoints.getWants(
      { sessionId, forkIds: attached.map(({ forkId }) => forkId) },
      onBehalfOf(caller),
    );
    for (const fork of attached.filter(({ forkId }) => deletedForkIds.includes(forkId))) {
      await this.store.transact(caller, (tx) => runOnShelf(tx, sessionId, detachFork(fork)));
    }
    // A transaction each: holding the shelf while claiming the next id could deadlock.
    for (const snapshot of snapshots.filter(({ id }) => !shelved(before, id)))
      await this.store.transact(caller, (tx) => want(tx, sessionId, snapshot));
    for (const fork of forks)
      await this.store.transact(caller, (tx) => attach(tx, sessionId, fork));
    if (box) await this.store.transact(caller, (tx) => runOnShelf(tx, sessionId, attachBox(box)));
  }
}

async function want(tx: Transaction, sessionId: string, snapshot: WantedSnapshot): Promise<void> {
  if (await tx.claim(snapshot.id)) await runOnShelf(tx, sessionId, requestSnapshot(snapshot));
}

async function attach(tx: Transaction, sessionId: string, fork: ForkRequested): Promise<void> {
  if (await tx.claim(fork.forkId)) await runOnShelf(tx, sessionId, attachFork(fork));
}
