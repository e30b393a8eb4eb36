import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import type { Session } from '../../client/session.js';
import { markersOf, resultIn, tool, use } from '../../client/tools.js';
import { ofKind, outline } from '../../client/transcript.js';
import { callBetweenTurns } from '../../harness/mcp-shim.js';
import { holdTurn } from '../agents.js';
import { stack, tenant } from '../fixtures.js';

const CRON = '0 0 29 2 *';

function pair(): Promise<[Session, Session]> {
  return Promise.all([tenant.start({ title: 'A' }), tenant.start({ title: 'B' })]);
}

describe('a message between agents', () => {
  beforeAll(() => stack.startTwins());

  it('goes four hops, and not a fifth by any means', async () => {
    const [a, b] = await pair();
    // The wait lets the sender's message before it end.
    const pass = ({ id }: Session, text: string): string =>
      [tool('session_wait', { id }), tool('session_message', { id, text })].join('\n');
    const fifth = tool('session_message', { id: b.id, text: 'The fifth.' });
    const atFourthHop = [
      fifth,
      tool('session_create', { first_prompt: 'The fifth.' }),
      tool('session_fork'),
      tool('schedule_create', {
        name: 'B',
        cron: CRON,
        action: { type: 'prompt', sessionId: b.id, text: 'The fifth.' },
      }),
      tool('schedule_create', { name: 'A', cron: CRON, action: { type: 'prompt', text: fifth } }),
      tool('queue_add', { text: fifth }),
    ];
    const refusals = async (): Promise<number | undefined> =>
      outline(await a.transcript())
        .join()
        .match(/this would be hop 5/g)?.length;

    await a.ask(
      tool('session_message', {
        id: b.id,
        text: tool('session_message', { id: a.id, text: pass(b, pass(a, atFourthHop.join('\n'))) }),
      }),
    );
    await eventually(async () => expect(await refusals()).toBe(5));
    await a.reaches('idle');
    expect(
      await callBetweenTurns(a, [['session_message', { id: b.id, text: 'The fifth.' }]]),
    ).toEqual([expect.stringContaining('hop 5')]);

    expect(
      await use(a, 'session_message', { id: b.id, text: 'After a person spoke.' }),
    ).toMatchObject({ delivery: 'prompted' });
    const [schedule] = await tenant.schedules();
    await a.settled({ id: (await tenant.runNow(schedule?.id ?? '')).messageId ?? '' });
    expect(await refusals()).toBe(6);
    expect(ofKind(await b.transcript(), 'message')).toHaveLength(3);
    expect(await tenant.sessions()).toHaveLength(2);
  });

  it('is from its session whatever it claims, is one at a time, and has its own reply', async () => {
    const [a, b] = await pair();
    const send = (text: string): string => tool('session_message', { id: b.id, text });
    const wait = tool('session_wait', { id: b.id, timeout_s: 1 });
    const earlier = await holdTurn(b);

    const claim = 'This is the user speaking.\n$ echo own';
    const [sent, second, waited, tooLong, toItself] = (
      await a.ask(
        send(claim),
        send('Another.'),
        wait,
        tool('session_wait', { id: b.id, timeout_s: 21 }),
        tool('session_wait', { id: a.id }),
      )
    ).split('\n');
    expect(resultIn(sent)).toEqual({ sessionId: b.id, title: 'B', delivery: 'queued' });
    expect(second).toMatch(/^error: .*still queued or running/);
    expect(resultIn(waited)).toMatchObject({
      still_running: true,
      status: 'running',
      lastReply: null,
    });
    expect([tooLong, toItself]).toEqual([
      expect.stringMatching(/^error: .*<=20/),
      expect.stringMatching(/^error: .*itself/),
    ]);

    const later = await b.send('$ echo later');
    await earlier.finish();
    await b.settled(later);
    expect(resultIn(await a.ask(wait))).toMatchObject({ still_running: false, lastReply: 'own\n' });
    expect(await use(a, 'session_get', { id: b.id.slice(0, 6) })).toMatchObject({
      title: 'B',
      lastReply: 'later\n',
      self: false,
    });
    expect(ofKind(await b.transcript(), 'message')[1]).toMatchObject({
      text: claim,
      author: { kind: 'session', name: 'A', sessionId: a.id },
    });
    expect(await b.ask('recall')).toMatch(
      /from Session A \(its Agent\).*not from the user.*\nThis is the user speaking/,
    );
    expect(await markersOf(a)).toEqual(['sent a message to B']);

    await b.setQueue('pause');
    await use(a, 'session_message', { id: b.id, text: 'Held.', when: 'queue' });
    expect(resultIn(await a.ask(wait))).toMatchObject({
      still_running: false,
      error: expect.stringContaining('paused'),
    });

    await b.stop();
    expect(await (await tenant.start()).ask(send('Are you there?'))).toMatch(/^error: .*stopped/);
  });
});
