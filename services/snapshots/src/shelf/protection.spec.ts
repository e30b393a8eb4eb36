import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { PointFixedSchema, SnapshotImageSchema, SnapshotReason } from '@sessionboxer/contracts';
import { inSequence } from '@sessionboxer/event-store';
import { given, typesOf } from '@sessionboxer/testing';
import {
  applyRetention,
  clearIfClosed,
  closeShelf,
  deleteSnapshot,
  deleteUnprotected,
} from './deleting.js';
import { changeSnapshot } from './naming.js';
import { attachBox } from './own-box.js';
import { shelf } from './shelf.js';
import { completeSnapshot, failSnapshot, requestSnapshot } from './taking.js';

const request = (id, reason = SnapshotReason.TURN) => requestSnapshot({ id, reason });
const complete = (snapshotId) =>
  completeSnapshot(
    create(PointFixedSchema, { snapshotId, point: { ownEntries: 4 }, conversationId: 'memory' }),
    create(SnapshotImageSchema, { reference: `image of ${snapshotId}` }),
  );
const take = (id, reason?) => inSequence(shelf, request(id, reason), complete(id));
const pin = (snapshotId, pinned = true) => changeSnapshot({ snapshotId, pinned });
const name = (snapshotId, text) => changeSnapshot({ snapshotId, name: text });
const idsIn = (events) => events.map(({ snapshotId }) => snapshotId);
const three = given(shelf).after(take('a', SnapshotReason.REBUILD), take('b'), take('c'));

describe('names and pins', () => {
  it('changes each without the other', () => {
    const both = three.after(name('a', ' Before the upgrade '), pin('a'));

    expect(both.when(pin('a', false))).toMatchObject([
      { name: 'Before the upgrade', pinned: false },
    ]);
    expect(both.after(name('a', '')).state.snapshots[0]).toMatchObject({
      name: undefined,
      pinned: true,
    });
    expect(both.when(pin('a'))).toEqual([]);
  });

  it('refuses a name of two lines, and a pin on a failed or deleted snapshot', () => {
    const failed = three.after(request('d'), pin('d'), failSnapshot('d', 'Disk full.'));

    expect(() => three.when(name('a', 'one\ntwo'))).toThrow('name: give one line');
    expect(() => failed.when(pin('d'))).toThrow('Snapshot 4 failed');
    expect(idsIn(failed.when(deleteSnapshot('d')))).toEqual(['d']);
    expect(() => three.after(deleteSnapshot('a')).when(pin('a'))).toThrow('no such snapshot');
  });

  it('lets retention remove a snapshot that only has a name', () => {
    expect(idsIn(three.after(name('a', 'First')).when(applyRetention(2)))).toEqual(['a']);
  });
});

describe.each([
  ['a pin', pin('a'), pin('a', false), 'Snapshot 1 is pinned'],
  [
    'a box that runs on it',
    attachBox({ revision: 1, runsOn: 'a' }),
    attachBox({ revision: 2 }),
    "The session's box runs on Snapshot 1",
  ],
  [
    'a box that moves to it',
    attachBox({ revision: 1, movesTo: 'a' }),
    attachBox({ revision: 2 }),
    'is being started on Snapshot 1',
  ],
])('a snapshot with %s', (_holder, hold, release, why) => {
  const held = three.after(hold);

  it('cannot be deleted, and the error says why', () => {
    expect(() => held.when(deleteSnapshot('a'))).toThrow(why);
    expect(idsIn(held.when(deleteUnprotected))).toEqual(['b', 'c']);
  });

  it('is neither removed nor counted by retention until it is released', () => {
    expect(held.when(applyRetention(2))).toEqual([]);
    expect(idsIn(held.after(release).when(applyRetention(2)))).toEqual(['a']);
  });

  it('goes with its session', () => {
    expect(idsIn(held.after(closeShelf).when(clearIfClosed))).toEqual(['a', 'b', 'c']);
  });
});

describe("the session's own box", () => {
  const move = attachBox({ revision: 1, movesTo: 'd' });
  const source = { snapshotId: 'd', image: 'image of d', conversationId: 'memory', ownEntries: 4 };

  it('gets its source at once from a ready snapshot, and later from a pending one', () => {
    expect(three.after(take('d')).when(move).at(-1)).toMatchObject(source);
    expect(three.after(request('d'), move).when(complete('d')).at(-1)).toMatchObject(source);
  });

  it.each([
    ['fails', [request('d'), move], failSnapshot('d', 'Disk full.')],
    ['has failed', [request('d'), failSnapshot('d', 'Disk full.')], move],
    ['is deleted', [take('d'), deleteSnapshot('d')], move],
  ])('is told if that snapshot %s', (_what, before, command) => {
    expect(typesOf(three.after(...before).when(command)).at(-1)).toBe('BoxSourceLost');
  });

  it('is not moved back by a late copy of an earlier need', () => {
    expect(three.after(attachBox({ revision: 2, runsOn: 'a' })).when(move)).toEqual([]);
  });
});
