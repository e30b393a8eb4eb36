import { describe, expect, it } from '@jest/globals';
import type { Session } from '../client/session.js';
import { ofKind, textsOf, upTo } from '../client/transcript.js';
import { type HeldTurn, holdTurn } from './agents.js';
import { tenant } from './fixtures.js';

async function played(session: Session): Promise<string[]> {
  return textsOf(ofKind(await session.transcript(), 'message'));
}

describe('the queue', () => {
  it('plays by itself, as it was edited, reordered and thinned out', async () => {
    const session = await tenant.start();
    const turn = await holdTurn(session);
    const first = await session.send('first');
    const second = await session.send('second');
    const third = await session.send('third', 'queue');
    expect([first.state, second.state, third.state]).toEqual(['queued', 'queued', 'queued']);
    expect((await session.view()).queueLength).toBe(3);

    await session.changeQueued(first, { text: '$ echo edited' });
    await session.changeQueued(third, { position: 0 });
    expect(textsOf((await session.drop(second)).items)).toEqual(['third', '$ echo edited']);
    await turn.finish();

    expect(await session.settled(first)).toMatchObject({
      text: '$ echo edited',
      reply: 'edited\n',
    });
    expect(await played(session)).toEqual([turn.message.text, 'third', '$ echo edited']);
    expect((await session.message(second)).state).toBe('cancelled');
    expect(await session.queue()).toEqual({ items: [], paused: false });
    expect(
      await tenant.api.refusal('PATCH', `${session.path}/queue/${first.id}`, { text: 'late' }),
    ).toMatchObject({
      status: 404,
      code: 'message_not_queued',
    });
  });

  it('plays each of many messages sent at once exactly once, in the order it lists', async () => {
    const session = await tenant.start();
    await session.setQueue('pause');
    const sent = await Promise.all(upTo(20).map((n) => session.send(`message ${n}`, 'queue')));
    const listed = textsOf((await session.setQueue('pause')).items);
    expect(listed.toSorted()).toEqual(textsOf(sent).toSorted());

    await session.setQueue('resume');
    for (const message of sent) await session.settled(message);
    expect(await played(session)).toEqual(listed);
  });

  const pauses: Record<
    string,
    [outcome: string, (session: Session, turn: HeldTurn) => Promise<unknown>]
  > = {
    'on request': ['done', (session, turn) => session.setQueue('pause').then(() => turn.finish())],
    'on cancel': ['cancelled', (session) => session.cancel()],
    'on a stop in a turn, and stays so on resume': [
      'cancelled',
      (session) => session.stop().then(() => session.resume()),
    ],
  };
  for (const [cause, [outcome, pause]] of Object.entries(pauses)) {
    it(`pauses ${cause}`, async () => {
      const session = await tenant.start();
      const turn = await holdTurn(session);
      const waiting = await session.send('$ echo waited');

      await pause(session, turn);
      expect(await session.settled(turn.message)).toMatchObject({
        state: outcome,
        reply: expect.stringContaining('before'),
      });
      await expectHeldUntilResumed(session, waiting);
    });
  }

  it('pauses on a failed turn', async () => {
    const session = await tenant.start();
    await session.setQueue('pause');
    const failing = await session.send('fail the tests are red', 'queue');
    const waiting = await session.send('$ echo waited', 'queue');
    await session.setQueue('resume');

    expect(await session.settled(failing)).toMatchObject({
      state: 'failed',
      error: 'the tests are red',
    });
    await expectHeldUntilResumed(session, waiting);
  });
});

async function expectHeldUntilResumed(session: Session, waiting: { id: string }): Promise<void> {
  // A whole turn goes by, in which the waiting message would have played had it been free to.
  expect(await session.ask('$ echo direct')).toBe('direct');
  expect(await session.queue()).toMatchObject({ paused: true, items: [{ id: waiting.id }] });

  await session.setQueue('resume');
  expect(await session.settled(waiting)).toMatchObject({ state: 'done', reply: 'waited\n' });
}
