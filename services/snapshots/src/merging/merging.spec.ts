import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { PointFixedSchema, SnapshotImageSchema, SnapshotReason } from '@sessionboxer/contracts';
import { inSequence } from '@sessionboxer/event-store';
import { given } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import { borrow, inherit, inheritedBytes, loansFor } from '../loans/loans.js';
import { closeShelf, deleteSnapshot, imageRemoved } from '../shelf/deleting.js';
import { attachBox } from '../shelf/own-box.js';
import { bytesHeldBy, shelf } from '../shelf/shelf.js';
import { attachFork, completeSnapshot, detachFork, requestSnapshot } from '../shelf/taking.js';
import { closeReview, planMerge, restacked, rewritableRuns, stackLayer } from './merging.js';

const MB = 1_000_000;
const BASE_LAYERS = 3;

/** A snapshot on top of `belowId`, or on the box's own image. */
const take =
  (id, belowId, addedBytes = MB, boxLayers = BASE_LAYERS) =>
  (state) => {
    const below = state.snapshots.find((it) => it.id === belowId)?.chain.layers.at(-1);
    return inSequence(
      shelf,
      requestSnapshot({ id, reason: SnapshotReason.TURN }),
      stackLayer(id, 'box', belowId, { keptLayers: below?.depth ?? boxLayers, addedBytes }),
      completeSnapshot(
        create(PointFixedSchema, { snapshotId: id, point: {} }),
        create(SnapshotImageSchema),
      ),
    )(state);
  };
const chainOf = (...ids) => given(shelf).after(...ids.map((id, index) => take(id, ids[index - 1])));
const remove = (id) => inSequence(shelf, deleteSnapshot(id), imageRemoved(id));
const fork = (snapshotId) =>
  attachFork({ forkId: `fork of ${snapshotId}`, snapshotId, title: 'Fork' });
const depthsOf = ({ state }) =>
  rewritableRuns(state).map((runs) =>
    runs.map(({ snapshot, layers }) => [snapshot.id, ...layers.map(({ depth }) => depth)]),
  );
/** As if each run rewrote the same files. */
const planFor = (runs) =>
  planMerge(
    runs.map((run) => ({
      ...run,
      mergedBytes: Math.max(0, ...run.layers.map(({ bytes }) => bytes)),
    })),
  );

describe('the disk that snapshots hold', () => {
  it("counts each layer once, a deleted snapshot's too while a later one needs it", () => {
    expect(bytesHeldBy(chainOf('a', 'b', 'c').state.snapshots)).toBe(3 * MB);
    expect(
      bytesHeldBy(chainOf('a', 'b', 'c').after(remove('a'), remove('c')).state.snapshots),
    ).toBe(2 * MB);
  });

  it('does not grow with a snapshot that changed nothing', () => {
    const twins = chainOf('a').after(take('b', 'a', 0));

    expect(bytesHeldBy(twins.state.snapshots)).toBe(MB);
    expect(bytesHeldBy(twins.after(remove('a')).state.snapshots)).toBe(MB);
  });
});

describe('the layers that a fork came with', () => {
  const forkOf = ({ state }, id) =>
    given(shelf).after(
      borrow(
        loansFor(
          state,
          state.snapshots.find((it) => it.id === id),
        ),
      ),
    );
  const child = forkOf(chainOf('a', 'b', 'c'), 'b');

  it("count as each ancestor's until that gives up its snapshot, in whichever order", () => {
    const grandchild = forkOf(child.after(take('own', undefined, 5, BASE_LAYERS + 2)), 'own');

    expect(inheritedBytes(grandchild.state)).toBe(0);
    expect(inheritedBytes(grandchild.after(inherit(['own'])).state)).toBe(5);
    expect(inheritedBytes(grandchild.after(inherit(['b'])).state)).toBe(2 * MB);
    expect(inheritedBytes(grandchild.after(inherit(['own']), inherit(['b'])).state)).toBe(
      2 * MB + 5,
    );
  });

  it("are the fork's from the start if the origin is deleted already", () => {
    const origin = chainOf('a', 'b').after(fork('b'), closeShelf);

    expect(inheritedBytes(forkOf(origin, 'b').state)).toBe(2 * MB);
  });

  it('are not counted beside a layer that has copied them', () => {
    const merged = child.after(inherit(['b']), take('all', undefined, 3 * MB, BASE_LAYERS));

    expect(inheritedBytes(forkOf(merged, 'all').after(inherit(['all'])).state)).toBe(3 * MB);
    expect(inheritedBytes(merged.state)).toBe(2 * MB);
    expect(inheritedBytes(merged.after(attachBox({ revision: 1, runsOn: 'all' })).state)).toBe(0);
  });
});

describe('a merge', () => {
  it("joins a deleted snapshot's layer to the next one up", () => {
    const thinned = chainOf('a', 'b', 'c', 'd').after(remove('b'));

    expect(depthsOf(thinned)).toEqual([
      [
        ['a', 4],
        ['c', 5, 6],
        ['d', 7],
      ],
    ]);
    expect(planFor(rewritableRuns(thinned.state)[0])).toEqual({
      snapshotIds: ['c', 'd'],
      keptLayers: 4,
    });
  });

  it('leaves alone what a fork stands on', () => {
    expect(
      depthsOf(chainOf('a', 'b', 'c', 'd').after(fork('b'), remove('a'), remove('c'))),
    ).toEqual([[['d', 6, 7]]]);
  });

  it('is looked for again when that fork is gone', () => {
    const reviewed = chainOf('a', 'b').after(fork('b'), remove('a'), closeReview);
    const left = reviewed.after(detachFork({ forkId: 'fork of b', snapshotId: 'b' }));

    expect([reviewed.state.needsReview, left.state.needsReview]).toEqual([false, true]);
  });

  it('takes along a snapshot that shares its image with the one before', () => {
    const thinned = chainOf('a', 'b').after(take('twin', 'b', 0), take('c', 'twin'), remove('a'));

    expect(depthsOf(thinned)).toEqual([[['b', 4, 5], ['twin'], ['c', 6]]]);
  });

  it('takes chains that began anew one by one', () => {
    const two = chainOf('a', 'b').after(take('c'), take('d', 'c'), remove('a'), remove('c'));

    expect(depthsOf(two)).toEqual([[['d', 4, 5]], [['b', 4, 5]]]);
  });

  it('does not rewrite a large layer to free next to nothing', () => {
    const large = given(shelf).after(
      take('a', undefined, 200 * MB),
      take('b', 'a', MB),
      remove('a'),
    );

    expect(planFor(rewritableRuns(large.state)[0])).toBeUndefined();
  });

  it('happens when layers crowd, although it frees nothing', () => {
    const ids = Array.from({ length: 40 }, (_, n) => `${n}`);
    const empty = given(shelf).after(
      ...ids.map((id, n) => take(id, ids[n - 1], 1)),
      ...ids.slice(0, -1).map(remove),
    );

    expect(planFor(rewritableRuns(empty.state)[0])).toEqual({
      snapshotIds: ['39'],
      keptLayers: BASE_LAYERS,
    });
  });

  it('leaves one layer for each snapshot, whichever were deleted', async () => {
    const ids = [...'abcdefgh'];
    await fc.assert(
      fc.property(fc.subarray(ids, { maxLength: 7 }), (deleted) => {
        const thinned = chainOf(...ids).after(...deleted.map(remove));
        const plan = planFor(rewritableRuns(thinned.state)[0]) ?? { snapshotIds: [] };
        const results = plan.snapshotIds.map((_, n) => ({
          keptLayers: plan.keptLayers + n,
          addedBytes: MB,
        }));
        const merged = thinned.after(restacked(plan.snapshotIds, results));

        const kept = ids.filter((id) => !deleted.includes(id));
        expect(depthsOf(merged)).toEqual([kept.map((id, n) => [id, BASE_LAYERS + n + 1])]);
        expect(bytesHeldBy(merged.state.snapshots)).toBe(kept.length * MB);
      }),
    );
  });
});
