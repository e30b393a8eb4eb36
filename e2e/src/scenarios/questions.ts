import { describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import { z } from 'zod';
import type { Session } from '../client/session.js';
import { ofKind } from '../client/transcript.js';
import { say, useTool } from '../stand-ins/model-server.js';
import { connectClaude, startOddAgent } from './agents.js';
import { stack, tenant } from './fixtures.js';

const question = z.looseObject({ id: z.string(), state: z.string() });

/** The one question that the session waits for, with the path of its routes. */
function cardOf(session: Session): Promise<z.output<typeof question> & { path: string }> {
  return eventually(async () => {
    const [card] = z
      .tuple([question])
      .parse(await tenant.api.list(`${session.path}/questions`, question));
    return { ...card, path: `${session.path}/questions/${card.id}` };
  });
}

async function cardsIn(session: Session): Promise<z.output<typeof question>[]> {
  const entries = ofKind(await session.transcript(), 'question');
  return entries.map((entry) => question.parse(entry.question));
}

/** What the stand-in agent gets for its request, once `settle` has dealt with the card. */
async function resultOf(
  session: Session,
  request: { method: string; params: object },
  settle: (card: Awaited<ReturnType<typeof cardOf>>) => Promise<unknown>,
): Promise<unknown> {
  const message = await session.send(`ask ${JSON.stringify(request)}`);
  await settle(await cardOf(session));
  return JSON.parse((await session.settled(message)).reply ?? '');
}

describe("an agent's questions", () => {
  it('are cards that outlast a crash, and that Claude Code gets one answer to', async () => {
    const model = await connectClaude();
    const options = ['SQLite', 'Postgres'].map((label) => ({ label, description: `Use ${label}` }));
    const questions = [
      { question: 'Which database?', header: 'Store', multiSelect: false, options },
    ];
    model.on('Add storage.', useTool('AskUserQuestion', { questions }), say('So be it.'));
    const session = await tenant.start({ agent: 'claude-code' });
    const message = await session.send('Add storage.');

    const card = await cardOf(session);
    expect(card).toMatchObject({
      kind: 'form',
      text: 'Which database?',
      fields: [
        { id: 'question_0', type: 'choice', choices: [{ value: 'SQLite' }, { value: 'Postgres' }] },
        { id: 'question_0_custom', type: 'text', required: false },
      ],
    });
    expect(await session.view()).toMatchObject({ status: 'running', openQuestions: [card.id] });
    const answer = `${card.path}/answer`;
    expect(
      await tenant.api.refusal('POST', answer, { values: { question_0: 'Oracle' } }),
    ).toMatchObject({ status: 400, errors: [{ field: 'values.question_0' }] });

    await Promise.all([stack.kill('sessions'), stack.kill('agents-runtime')]);
    await stack.start();
    const values = { question_0: 'Postgres', question_0_custom: 'version 18' };
    const race = await Promise.all(
      [1, 2, 3].map(() => tenant.api.send('POST', answer, { values })),
    );
    expect(race.map(({ status }) => status).toSorted()).toEqual([200, 409, 409]);

    expect(await session.settled(message)).toMatchObject({ state: 'done', reply: 'So be it.' });
    expect(model.lastCallFor('Add storage.').conversation).toMatch(
      /Which database\?\\"=\\"Postgres.{0,20}version 18/,
    );
    expect(await cardsIn(session)).toMatchObject([
      { id: card.id, state: 'open', text: 'Which database?' },
      { id: card.id, state: 'answered', values, settledBy: { kind: 'user' } },
    ]);
    expect((await session.view()).openQuestions).toEqual([]);

    model.on('Add a cache.', useTool('AskUserQuestion', { questions }), say('Never said.'));
    const abandoned = await session.send('Add a cache.');
    const late = await cardOf(session);
    await session.cancel();
    expect((await session.message(abandoned)).state).toBe('cancelled');
    expect((await cardsIn(session)).at(-1)).toMatchObject({ id: late.id, state: 'cancelled' });
    expect(await tenant.api.refusal('POST', `${late.path}/decline`)).toMatchObject({
      status: 409,
      code: 'question_settled',
    });
  });

  it("hold Claude Code's plan until a person approves it", async () => {
    const model = await connectClaude();
    const writePlan = (prompt: string, content: string) => () => {
      const { request } = model.lastCallFor(prompt);
      const [file_path] =
        /\/home\/agent\/\.claude\/plans\/[\w-]+\.md/.exec(JSON.stringify(request)) ?? [];
      return { tool: 'Write', input: { file_path, content } };
    };
    for (const [prompt, plan] of [
      ['Plan the work.', '1. Rewrite it all'],
      ['Plan less.', '1. Fix one line'],
    ] as const) {
      model.on(prompt, writePlan(prompt, plan), useTool('ExitPlanMode'), say('Working on it.'));
    }
    const session = await tenant.start({ agent: 'claude-code', options: { mode: 'plan' } });

    const rejected = await session.send('Plan the work.');
    const first = await cardOf(session);
    expect(first).toMatchObject({ kind: 'plan', text: '1. Rewrite it all', fields: [] });
    await tenant.api.call('POST', `${first.path}/decline`);
    expect(await session.settled(rejected)).toMatchObject({ state: 'cancelled', reply: '' });
    expect((await session.view()).options).toEqual({ mode: 'plan' });

    const approved = await session.send('Plan less.');
    const second = await cardOf(session);
    expect(second).toMatchObject({ text: '1. Fix one line' });
    await tenant.api.call('POST', `${second.path}/answer`);
    expect(await session.settled(approved)).toMatchObject({ reply: 'Working on it.' });
    expect(model.lastCallFor('Plan less.').conversation).toContain('approved your plan');
    expect((await session.view()).options).toEqual({ mode: 'bypassPermissions' });
  });

  it("come from Cursor's own requests too, and are answered in its words", async () => {
    const session = await startOddAgent();
    const options = ['a', 'b'].map((id) => ({ id, label: id.toUpperCase() }));
    const questions = [
      { id: 'one', prompt: 'Pick one', options },
      { id: 'many', prompt: 'Pick any', options, allowMultiple: true },
    ];
    const ask = { method: 'cursor/ask_question', params: { toolCallId: 'call', questions } };
    const todos = [{ id: '1', content: 'Do it', status: 'pending' }];
    const plan = {
      method: 'cursor/create_plan',
      params: { toolCallId: 'call', name: 'Tidy', plan: 'In one step.', todos },
    };
    const decline = ({ path }: { path: string }): Promise<unknown> =>
      tenant.api.call('POST', `${path}/decline`);

    const answered = await resultOf(session, ask, async ({ path }) => {
      const partial = await tenant.api.refusal('POST', `${path}/answer`, { values: { one: 'b' } });
      expect(partial.errors).toMatchObject([{ field: 'values.many' }]);
      await tenant.api.call('POST', `${path}/answer`, { values: { one: 'b', many: ['a', 'b'] } });
    });
    const answers = [
      { questionId: 'one', selectedOptionIds: ['b'] },
      { questionId: 'many', selectedOptionIds: ['a', 'b'] },
    ];
    expect(answered).toEqual({ outcome: { outcome: 'answered', answers } });
    expect(await resultOf(session, ask, decline)).toEqual({ outcome: { outcome: 'skipped' } });

    const accepted = await resultOf(session, plan, async (card) => {
      expect(card).toMatchObject({ kind: 'plan', text: 'Tidy\n\nIn one step.\n\n- Do it' });
      await tenant.api.call('POST', `${card.path}/answer`);
    });
    expect(accepted).toEqual({ outcome: { outcome: 'accepted' } });
    expect(await resultOf(session, plan, decline)).toEqual({ outcome: { outcome: 'rejected' } });
    expect(await resultOf(session, plan, () => session.cancel())).toEqual({
      outcome: { outcome: 'cancelled' },
    });
  });
});
