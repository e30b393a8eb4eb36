import { describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import { z } from 'zod';
import { ofKind, outline } from '../client/transcript.js';
import { runInBox } from '../harness/docker.js';
import { say, useTool } from '../stand-ins/model-server.js';
import { connectClaude } from './agents.js';
import { git, tenant } from './fixtures.js';

const option = z.object({
  id: z.string(),
  current: z.string(),
  choices: z.array(z.object({ value: z.string(), name: z.string() })),
});

const offer = z.object({
  reported: z.boolean(),
  model: option.nullable(),
  options: z.array(option),
  commands: z.array(z.object({ name: z.string(), description: z.string() })),
});

async function offerAt(path: string): Promise<z.output<typeof offer>> {
  return offer.parse(await tenant.api.call('GET', `${path}/offer`));
}

/** Of one answer of the stand-in, at Sonnet's prices. */
const CALL_USD = 0.0026;

describe('Claude Code in daily work', () => {
  it('reports its offer, runs slash commands, and keeps its choices and its cost apart', async () => {
    const model = await connectClaude();
    await tenant.changeSettings({ instructions: 'Answer in rhyme.' });
    const { url } = await git.create('commands', {
      '.claude/commands/greet.md': 'Greet $ARGUMENTS warmly.',
    });
    const agentPath = '/v1/agents/claude-code';
    expect(await offerAt(agentPath)).toMatchObject({ reported: false, model: null });
    const session = await tenant.start({
      agent: 'claude-code',
      repos: [{ url }],
      options: { fast: 'off' },
    });

    expect(await session.ask('/model sonnet')).toContain('Sonnet');
    await session.ask('/effort low');
    // Sonnet has no fast mode, so the next start would fail if that option stayed.
    const settings = { model: 'sonnet', options: { effort: 'low' } };
    const { model: chosenModel, options: chosenOptions } = await session.view();
    expect({ model: chosenModel, options: chosenOptions }).toEqual(settings);
    const offered = await offerAt(session.path);
    expect(offered.model?.current).toBe('sonnet');
    expect(offered.model?.choices.map(({ value }) => value)).toContain('haiku');
    expect(offered.options).toContainEqual(
      expect.objectContaining({ id: 'effort', current: 'low' }),
    );
    expect(offered.commands.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['greet', 'compact']),
    );
    expect(await offerAt(agentPath)).toEqual(offered);

    for (const [field, change, advice] of [
      ['model', { model: 'huge' }, 'haiku'],
      ['options.effort', { options: { effort: 'heroic' } }, 'medium'],
      ['options.speed', { options: { speed: 'high' } }, 'effort'],
    ] as const) {
      expect(await tenant.api.refusal('PATCH', session.path, change)).toMatchObject({
        status: 400,
        errors: [{ field, message: expect.stringContaining(advice) }],
      });
    }

    model.on('Greet Ada warmly.', say('Hello, Ada.'));
    const greeting = await session.play('/greet Ada');
    expect(greeting.reply).toBe('Hello, Ada.');
    const look = useTool('Bash', { command: 'true' });
    model.on('Look around.', look, look, look, look, say('Done.'));
    const long = await session.play('Look around.');
    expect(model.lastCallFor('Look around.').conversation).toContain('Answer in rhyme.');
    expect(long.usage).toMatchObject({
      context: { usedTokens: 1220 },
      tokens: { input: 5 * 1200, output: 5 * 20 },
    });
    expect(ofKind(await session.transcript(), 'turn_end').at(-1)).toMatchObject({
      usage: long.usage,
    });

    model.on('Once more.', say('Again.'));
    await session.stop();
    await session.resume();
    const resumed = await session.play('Once more.');
    const fork = await session.fork();
    expect(await fork.view()).toMatchObject({ ...settings, usage: null });
    await fork.ask('/context');
    const forked = await fork.play('Once more.');
    expect(model.lastCallFor('Once more.').conversation).toContain('This session is a fork.');
    expect(model.callsFor('Once more.').map(({ request }) => request)).toMatchObject(
      [resumed, forked].map(() => ({
        model: expect.stringContaining('sonnet'),
        output_config: { effort: 'low' },
      })),
    );

    // The agent's requests for a title are billed with whichever turn ends next.
    const costs = [greeting, long, resumed, forked].map(({ usage }) => usage?.costUsd ?? 0);
    const calls = costs.map((cost) => Math.round(cost / CALL_USD));
    const titles = [1, 5, 1, 1].map((own, index) => (calls[index] ?? 0) - own);
    expect(titles.filter((count) => count < 0 || count > 2)).toEqual([]);
    const ownCost = costs.slice(0, 3).reduce((sum, cost) => sum + cost);
    expect((await session.view()).usage?.costUsd).toBeCloseTo(ownCost, 6);
    expect((await fork.view()).usage).toEqual({
      context: forked.usage?.context,
      costUsd: forked.usage?.costUsd,
    });
  });

  it('is interrupted by a message, and is heard between turns', async () => {
    const model = await connectClaude();
    const release = Promise.withResolvers<undefined>();
    const command = 'until [ -e /tmp/built ]; do sleep 0.1; done';
    model.on('Write an epic.', say('Sing, ', 'muse', release.promise, ', of the rest.'));
    model.on(
      'Stop that, and build.',
      useTool('Bash', { command, run_in_background: true }),
      say('It is building.'),
      say('The build is done.'),
    );
    const session = await tenant.start({ agent: 'claude-code' });
    const epic = await session.send('Write an epic.');
    await session.hasSaid(epic, 'Sing, muse');

    const build = await session.settled(await session.send('Stop that, and build.', 'interrupt'));
    release.resolve(undefined);
    expect(build).toMatchObject({ state: 'done', reply: 'It is building.' });
    expect(await session.message(epic)).toMatchObject({ state: 'cancelled', reply: 'Sing, muse' });
    expect(model.lastCallFor('Stop that, and build.').conversation).toContain('Write an epic.');

    await runInBox(session, 'touch /tmp/built');
    await eventually(async () => {
      const said = outline(await session.transcript()).filter((line) => !line.startsWith('tool'));
      expect(said.slice(-2)).toEqual(['turn_end: done', 'text: The build is done.']);
    });
    expect(await session.message(build)).toEqual(build);
    expect((await session.view()).status).toBe('idle');
  });
});
