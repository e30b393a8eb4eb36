import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually, IS_FULL } from '@sessionboxer/testing';
import * as shapes from '../../client/shapes.js';
import { inParallel, named, tool, use } from '../../client/tools.js';
import { outline } from '../../client/transcript.js';
import { stack, tenant } from '../fixtures.js';

const RARELY = '0 0 29 2 *';

describe('a schedule', () => {
  beforeAll(() => stack.startTwins());

  it("of a person's resumes and prompts a session, keeps its history, and goes with that session", async () => {
    const session = await tenant.start();
    await session.stop();
    const plan = {
      name: 'Poll',
      cron: '* * * * *',
      action: { type: 'prompt', sessionId: session.id, text: '$ echo polled' },
    };
    for (const [bad, field, example] of [
      [{ cron: 'every minute' }, 'cron', '"30 9 * * 1-5"'],
      [{ timezone: 'Berlin' }, 'timezone', '"Europe/Berlin"'],
      [{ action: { type: 'new_session', agent: 'nobody', prompt: 'Hi' } }, 'action.agent', 'shell'],
    ] as const) {
      expect(await tenant.api.refusal('POST', '/v1/schedules', { ...plan, ...bad })).toMatchObject({
        status: 400,
        errors: [{ field, message: expect.stringContaining(example) }],
      });
    }

    // The usual run has no minute to wait for the clock.
    const { id } = shapes.schedule.parse(
      await tenant.api.call('POST', '/v1/schedules', { ...plan, paused: !IS_FULL }),
    );
    if (!IS_FULL) await tenant.runNow(id);
    const path = `/v1/schedules/${id}`;
    await eventually(
      async () =>
        expect(await tenant.api.list(`${path}/runs`, shapes.run)).toMatchObject([
          { status: 'started' },
        ]),
      90_000,
    );
    const [run] = await tenant.api.list(`${path}/runs`, shapes.run);
    expect(await session.settled({ id: run?.messageId ?? '' })).toMatchObject({
      reply: 'polled\n',
      author: { kind: 'schedule', name: 'Poll', scheduleId: id },
    });
    expect(
      await tenant.api.call('PATCH', path, { cron: RARELY, timezone: 'Asia/Tokyo', paused: false }),
    ).toMatchObject({ nextRunAt: expect.stringMatching(/-02-28T15:00:00/) });

    await session.delete();
    await eventually(async () => expect(await tenant.schedules()).toEqual([]));
  });

  it("of an agent's needs a card to create sessions, makes its children, and follows its policy", async () => {
    const owner = await tenant.start();
    const plan = {
      name: 'Nightly',
      cron: RARELY,
      action: { type: 'new_session', prompt: '$ echo ran' },
    };
    expect(await owner.ask(tool('schedule_create', { ...plan, cron: '*/2 * * * *' }))).toMatch(
      /^error: cron: .*every 5 minutes/,
    );

    const card = await use(owner, 'schedule_create', plan);
    expect(card).toMatchObject({
      pending: true,
      summary: expect.stringContaining("schedule 'Nightly'"),
    });
    expect(await tenant.schedules()).toEqual([]);
    const id = (await tenant.answer(String(card.id), 'allow')).result?.scheduleId ?? '';
    const child = named(tenant, await tenant.runNow(id));
    expect(await child.reaches('stopped')).toMatchObject({
      title: 'Nightly',
      createdBy: { kind: 'schedule', sessionId: owner.id },
    });
    expect(outline(await child.transcript())).toEqual([
      `marker: child of the schedule 'Nightly', made by the Agent of Session ${owner.id}`,
      'message: $ echo ran',
      'text: ran',
      'turn_end: done',
    ]);
    expect((await owner.view()).children).toEqual([child.id]);

    await owner.change({ agentTools: 'session' });
    expect(await tenant.schedules()).toMatchObject([
      { nextRunAt: null, suspended: expect.stringContaining('"session"') },
    ]);
    expect((await tenant.api.refusal('POST', `/v1/schedules/${id}/runs`)).code).toBe(
      'schedule_suspended',
    );
    expect(await owner.ask(tool('schedule_create', plan))).toMatch(/^error: .*set to "session"/);

    const replies = await owner.ask(
      inParallel(12, tool('schedule_create', { ...plan, action: { type: 'prompt', text: 'Hi' } })),
    );
    expect(replies.match(/may have 10 schedules/g)).toHaveLength(3);
    expect((await use(owner, 'schedule_list')).schedules).toHaveLength(10);
  });
});
