import { describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import { everythingOf } from '../client/everything.js';
import { connectClaude, holdTurn, registerOddAgent } from './agents.js';
import { stack, tenant } from './fixtures.js';

describe('rebuilding the read models', () => {
  it('leaves every answer as it was, repeats no effect, and lets a running turn go on', async () => {
    await connectClaude();
    await registerOddAgent();
    await tenant.changeSettings({ snapshotKeep: 3, instructions: 'Be brief.' });
    const deleted = await tenant.start();
    await deleted.ask('$ echo ancestor');
    const stopped = await deleted.fork({ title: 'Stopped' });
    const inheritedBytes = (await deleted.snapshots())[0]?.sizeBytes ?? NaN;
    await deleted.delete();
    await stopped.ask('$ echo once >> log', '@title_set {"title": "Renamed"}');
    await stopped.play('fail on purpose');
    await tenant.api.call('DELETE', `/v1/snapshots/${(await stopped.snapshot()).id}`);
    const running = await stopped.fork();
    await stopped.stop();
    await stopped.changeQueued(await stopped.send('first', 'queue'), { text: 'edited' });
    await stopped.changeQueued(await stopped.send('second', 'queue'), { position: 0 });
    await stopped.drop(await stopped.send('dropped', 'queue'));
    const turn = await holdTurn(running);
    await eventually(async () =>
      expect((await stopped.view()).disk.snapshotBytes).toBe(
        inheritedBytes + ((await stopped.snapshots())[0]?.sizeBytes ?? NaN),
      ),
    );
    const before = await everythingOf(tenant);

    await stack.operator.call('POST', '/v1/admin/read-models/rebuild');

    expect(await everythingOf(tenant)).toEqual(before);
    expect(await turn.finish()).toMatchObject({ state: 'done', reply: 'before\nafter\n' });
    expect(await running.ask('$ cat log')).toBe('once');
  });
});
