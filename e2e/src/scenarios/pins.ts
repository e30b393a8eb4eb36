import { describe, expect, it } from '@jest/globals';
import type { Session } from '../client/session.js';
import { tenant } from './fixtures.js';

async function playAndSnapshot(session: Session): Promise<string> {
  await session.ask('a turn');
  const [newest = { id: '' }] = (await session.snapshots()).toReversed();
  return (await session.taken(newest)).id;
}

describe('a pinned snapshot', () => {
  it('outlasts retention and deletion until it is unpinned, and keeps its name', async () => {
    await tenant.changeSettings({ snapshotKeep: 1 });
    const session = await tenant.start({ autoSnapshot: true });
    const { api } = tenant;
    const pinned = await playAndSnapshot(session);
    const path = `/v1/snapshots/${pinned}`;
    expect(await api.call('GET', path)).toMatchObject({ name: null, pinned: false });
    await api.call('PATCH', path, { name: 'Works', pinned: true });

    await playAndSnapshot(session);
    const newest = await playAndSnapshot(session);
    expect((await session.snapshots()).map(({ id }) => id)).toEqual([pinned, newest]);
    expect(await api.refusal('DELETE', path)).toMatchObject({
      status: 409,
      detail: 'Snapshot 1 is pinned. Unpin it first.',
    });
    expect(await api.call('DELETE', `${session.path}/snapshots`)).toMatchObject({
      deleted: [newest],
      kept: [{ id: pinned, reason: expect.stringContaining('pinned') }],
    });

    expect((await api.refusal('PATCH', path, { name: 'two\nlines' })).status).toBe(400);
    expect(await api.call('PATCH', path, { pinned: false })).toMatchObject({ name: 'Works' });
    expect(await api.call('PATCH', path, { name: null })).toMatchObject({ name: null });
    await api.call('DELETE', path);
    expect(await session.snapshots()).toEqual([]);
  });
});
