import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import {
  ActorKind,
  PointFixedSchema,
  Refusal,
  SnapshotImageSchema,
  SnapshotReason,
} from '@sessionboxer/contracts';
import { inSequence } from '@sessionboxer/event-store';
import { given, typesOf } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import {
  applyRetention,
  clearIfClosed,
  closeShelf,
  deleteSnapshot,
  deleteUnprotected,
  imageRemoved,
  mayHaveSurplus,
} from './deleting.js';
import { shelf } from './shelf.js';
import {
  attachFork,
  checkAgentLimit,
  checkBacklog,
  completeSnapshot,
  detachFork,
  failSnapshot,
  requestSnapshot,
} from './taking.js';
import { withTotals } from './totals.js';

const { TURN, MANUAL, FORK } = SnapshotReason;
const request = (id, reason = TURN, kind = ActorKind.USER) =>
  requestSnapshot({ id, reason, wantedBy: { kind } });
const complete = (snapshotId) =>
  completeSnapshot(
    create(PointFixedSchema, { snapshotId, point: { ownEntries: 4 }, conversationId: 'memory' }),
    create(SnapshotImageSchema, { reference: `image of ${snapshotId}`, sizeBytes: 10 }),
  );
const take = (id, ...rest) => inSequence(shelf, request(id, ...rest), complete(id));
const fork = (snapshotId) =>
  attachFork({ forkId: `fork of ${snapshotId}`, snapshotId, title: 'Try SQLite' });
const unfork = (snapshotId) => detachFork({ forkId: `fork of ${snapshotId}`, snapshotId });
const idsIn = (events) => events.map(({ snapshotId }) => snapshotId);

describe('taking snapshots', () => {
  it('never reuses a number', () => {
    const emptied = given(shelf).after(
      take('a'),
      take('b'),
      deleteUnprotected,
      imageRemoved('a'),
      imageRemoved('b'),
    );

    expect(emptied.when(request('c'))).toMatchObject([{ ordinal: 3 }]);
  });

  it('settles a snapshot once', () => {
    const ready = given(shelf).after(take('a'));

    expect([...ready.when(complete('a')), ...ready.when(failSnapshot('a', 'late'))]).toEqual([]);
  });

  it("lets an agent hold 20, and counts neither a person's nor deleted ones", () => {
    const wanted = { reason: MANUAL, wantedBy: { kind: ActorKind.SELF } };
    const full = given(shelf).after(
      take('by hand', MANUAL),
      ...Array.from({ length: 20 }, (_, n) => take(`${n}`, MANUAL, ActorKind.SELF)),
    );

    expect(() => full.when(checkAgentLimit(wanted))).toThrow('may hold 20');
    expect(full.when(checkAgentLimit({ ...wanted, wantedBy: { kind: ActorKind.USER } }))).toEqual(
      [],
    );
    expect(full.after(deleteSnapshot('0')).when(checkAgentLimit(wanted))).toEqual([]);
  });

  it('lets 25 wait to be taken, and one more once one is', () => {
    const busy = given(shelf).after(...Array.from({ length: 25 }, (_, n) => request(String(n))));

    expect(() => busy.when(checkBacklog)).toThrow('still being taken');
    expect(busy.after(complete('0')).when(checkBacklog)).toEqual([]);
  });

  it('may have a surplus only with more automatic ones than are kept, counting protected ones', () => {
    const { state } = given(shelf).after(take('a'), fork('a'), take('m', MANUAL), request('b'));

    expect([0, 1, 2].map((keep) => mayHaveSurplus(state, keep))).toEqual([false, true, false]);
  });

  it('reports the totals before the change that they follow from', () => {
    const [first] = given(shelf)
      .after(take('a'), request('b'))
      .when(withTotals(complete('b')));

    expect(first).toMatchObject({ $typeName: 'snapshots.v1.TotalsChanged', count: 2, bytes: 20 });
  });
});

describe('a fork', () => {
  const source = {
    forkId: 'fork of a',
    image: 'image of a',
    conversationId: 'memory',
    ownEntries: 4,
  };

  it('gets its source at once from a ready snapshot, and later from a pending one', () => {
    expect(given(shelf).after(take('a')).when(fork('a')).at(-1)).toMatchObject(source);
    expect(given(shelf).after(request('a'), fork('a')).when(complete('a')).at(-1)).toMatchObject(
      source,
    );
  });

  it.each([
    ['fails', [request('a'), fork('a')], failSnapshot('a', 'Disk full.')],
    ['has failed', [request('a'), failSnapshot('a', 'Disk full.')], fork('a')],
    ['is deleted', [take('a'), deleteSnapshot('a')], fork('a')],
    ['goes with its session', [request('a'), fork('a')], closeShelf],
  ])('is told if its snapshot %s', (_what, before, command) => {
    expect(
      typesOf(
        given(shelf)
          .after(...before)
          .when(command),
      ).at(-1),
    ).toBe('ForkSourceLost');
  });
});

describe('deleting snapshots', () => {
  it('keeps a snapshot that a fork started from, and names the fork', () => {
    expect(() => given(shelf).after(take('a'), fork('a')).when(deleteSnapshot('a'))).toThrow(
      "Snapshot 1 is the origin of the fork 'Try SQLite'. Delete that fork first.",
    );
  });

  it('removes the oldest beyond the number to keep, counting neither manual nor protected ones', () => {
    const taken = given(shelf).after(
      take('a'),
      take('b', MANUAL),
      take('c', FORK),
      take('d'),
      take('e'),
      take('f'),
      fork('f'),
    );

    expect(idsIn(taken.when(applyRetention(2)))).toEqual(['a', 'c']);
    expect(taken.when(applyRetention(0))).toEqual([]);
  });

  it("keeps a deleted session's snapshot until its fork is gone", () => {
    const closed = given(shelf).after(take('a'), take('b'), fork('a'), closeShelf);

    expect(idsIn(closed.when(clearIfClosed))).toEqual(['b']);
    expect(idsIn(closed.after(clearIfClosed, unfork('a')).when(clearIfClosed))).toEqual(['a']);
  });

  it('never deletes what a fork needs, and leaves nothing once session and forks are gone', async () => {
    const ids = ['a', 'b', 'c', 'd'];
    const commands = [
      complete,
      fork,
      unfork,
      deleteSnapshot,
      imageRemoved,
      (id) => failSnapshot(id, 'no'),
      () => applyRetention(1),
      () => deleteUnprotected,
    ];
    const steps = fc.array(fc.tuple(fc.constantFrom(...commands), fc.constantFrom(...ids)), {
      maxLength: 40,
      size: 'max',
    });

    await fc.assert(
      fc.property(steps, fc.nat(40), (chosen, closeAt) => {
        let scenario = given(shelf).after(...ids.map((id) => request(id)));
        const cleanUp = ids.flatMap((id) => [
          [unfork, id],
          [imageRemoved, id],
        ]);
        for (const [command, id] of [
          ...chosen.toSpliced(closeAt, 0, [() => closeShelf]),
          ...cleanUp,
        ]) {
          try {
            scenario = scenario.after(command(id), clearIfClosed);
          } catch (error) {
            if (!(error instanceof Refusal)) throw error;
          }
          expect(
            scenario.state.snapshots.filter(
              ({ state, forks }) => state === 'deleted' && forks.length > 0,
            ),
          ).toEqual([]);
        }
        expect(scenario.state).toMatchObject({ life: 'emptied', snapshots: [] });
      }),
    );
  });
});
