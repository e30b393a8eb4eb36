import { describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import type { Session } from '../client/session.js';
import { outline, textsOf, upTo } from '../client/transcript.js';
import {
  boxOf,
  docker,
  imagesOn,
  ofSession,
  runImage,
  untilImagesAreGone,
} from '../harness/docker.js';
import { holdTurn } from './agents.js';
import { tenant } from './fixtures.js';

/** Waits until the session lists exactly these, all ready, as `ordinal reason`. */
async function expectSnapshots(session: Session, wanted: string[]): Promise<void> {
  await eventually(async () => {
    const listed = (await session.snapshots()).map(
      ({ ordinal, reason, state }) => `${ordinal} ${reason} ${state}`,
    );
    expect(listed).toEqual(wanted.map((snapshot) => `${snapshot} ready`));
  });
}

describe('snapshots', () => {
  it('makes an image that Docker runs, with the files as they were then', async () => {
    const session = await tenant.start();
    await session.ask('$ echo first > note; echo system | sudo tee /etc/note');
    const snapshot = await session.snapshot();
    await session.ask('$ echo second > note');

    expect(snapshot).toMatchObject({
      sessionId: session.id,
      ordinal: 1,
      reason: 'manual',
      error: null,
    });
    expect(snapshot.sizeBytes).toBeGreaterThan(0);
    expect(await runImage(snapshot.image, 'cat /workspace/note /etc/note')).toBe('first\nsystem\n');
    expect(await session.snapshots()).toEqual([snapshot]);
  });

  it('takes one after each turn, before the next queued message plays', async () => {
    const session = await tenant.start({ autoSnapshot: true });
    await session.setQueue('pause');
    for (const n of upTo(3)) await session.send(`$ touch ${n}`, 'queue');
    await session.setQueue('resume');

    await expectSnapshots(session, ['1 turn', '2 turn', '3 turn']);
    const snapshots = await Promise.all(
      (await session.snapshots()).map((each) => session.taken(each)),
    );
    const files = await Promise.all(
      snapshots.map(({ image }) => runImage(image, 'cd /workspace; echo *')),
    );
    expect(files).toEqual(['1\n', '1 2\n', '1 2 3\n']);
    expect(snapshots.map(({ queuedMessages }) => textsOf(queuedMessages))).toEqual([
      ['$ touch 2', '$ touch 3'],
      ['$ touch 3'],
      [],
    ]);
    expect(outline(await session.transcript())).toEqual(
      upTo(3).flatMap((n) => [`message: $ touch ${n}`, 'turn_end: done', `snapshot: ${n}`]),
    );
  });

  it('takes one after a turn that failed, was cancelled or was stopped, and none once switched off', async () => {
    const session = await tenant.start({ autoSnapshot: true });
    await session.play('fail on purpose');
    await expectSnapshots(session, ['1 turn']);
    await holdTurn(session);
    await session.cancel();
    await expectSnapshots(session, ['1 turn', '2 turn']);
    await holdTurn(session);
    await session.stop();
    await expectSnapshots(session, ['1 turn', '2 turn', '3 turn']);

    await session.resume();
    await session.change({ autoSnapshot: false });
    await session.ask('$ true');
    await session.snapshot();
    await expectSnapshots(session, ['1 turn', '2 turn', '3 turn', '4 manual']);
  });

  it('takes one of a stopped box, and leaves it stopped', async () => {
    const session = await tenant.start();
    await session.ask('$ echo asleep > note');
    await session.stop();

    expect(await runImage((await session.snapshot()).image, 'cat /workspace/note')).toBe(
      'asleep\n',
    );
    expect((await session.view()).status).toBe('stopped');
  });

  it('numbers those asked for at once apart, and never uses a number again', async () => {
    const session = await tenant.start();
    const taken = await Promise.all(upTo(3).map(() => session.snapshot()));
    expect(taken.map(({ ordinal }) => ordinal).toSorted()).toEqual([1, 2, 3]);
    expect((await (await boxOf(session)).inspect()).State.Status).toBe('running');

    const path = `/v1/snapshots/${taken.find(({ ordinal }) => ordinal === 3)?.id ?? ''}`;
    await tenant.api.call('DELETE', path);
    expect((await tenant.api.refusal('GET', path)).status).toBe(404);
    await session.snapshot();
    await expectSnapshots(session, ['1 manual', '2 manual', '4 manual']);
  });

  it('keeps the newest automatic ones, and counts neither manual ones nor the origin of a fork', async () => {
    await tenant.changeSettings({ autoSnapshot: true, snapshotKeep: 2 });
    const session = await tenant.start();
    await session.ask('$ touch 1');
    await expectSnapshots(session, ['1 turn']);
    await session.fork({ snapshotId: (await session.snapshots())[0]?.id });
    await session.snapshot();
    for (const n of [3, 4, 5, 6]) await session.ask(`$ touch ${n}`);

    await expectSnapshots(session, ['1 turn', '2 manual', '5 turn', '6 turn']);
    // By name, since a snapshot in which nothing has changed shares its image.
    const kept = (await session.snapshots()).map(({ image }) => image);
    await eventually(async () => {
      const images = await imagesOn(docker, { filters: { label: [ofSession(session.id)] } });
      expect(new Set(images.flatMap(({ RepoTags }) => RepoTags))).toEqual(new Set(kept));
    });

    await tenant.changeSettings({ snapshotKeep: 0 });
    await session.ask('$ touch 7');
    await expectSnapshots(session, ['1 turn', '2 manual', '5 turn', '6 turn', '7 turn']);
  });

  it('keeps a snapshot that a fork started from, and names that fork, until it is deleted', async () => {
    const session = await tenant.start();
    const [held, free] = [await session.snapshot(), await session.snapshot()];
    const fork = await session.fork({ snapshotId: held.id, title: 'Try SQLite' });

    expect(await tenant.api.refusal('DELETE', `/v1/snapshots/${held.id}`)).toMatchObject({
      status: 409,
      code: 'snapshot_protected',
      detail: expect.stringContaining('Try SQLite'),
    });
    expect(await tenant.api.call('DELETE', `${session.path}/snapshots`)).toMatchObject({
      deleted: [free.id],
      kept: [{ id: held.id, reason: expect.stringContaining('Try SQLite') }],
    });

    await fork.delete();
    await tenant.api.call('DELETE', `/v1/snapshots/${held.id}`);
    expect(await session.snapshots()).toEqual([]);
    await untilImagesAreGone(session);
  });
});
