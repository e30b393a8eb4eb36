// What must hold for each agent that can be run for real.
import { describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import { ofKind, outline, textsOf } from '../client/transcript.js';
import { runInBox } from '../harness/docker.js';
import {
  breakOff,
  firstThen,
  hitLimit,
  refuse,
  say,
  type Step,
  useTool,
} from '../stand-ins/model-server.js';
import { connectClaude, connectCodex } from './agents.js';
import { tenant } from './fixtures.js';

const AGENTS = [
  {
    agent: 'claude-code',
    connect: () => connectClaude(),
    subscribe: () => connectClaude('oat'),
    run: (command: string): Step => useTool('Bash', { command }),
    runInBackground: (command: string): Step =>
      useTool('Bash', { command, run_in_background: true }),
    memory: '.claude/projects',
    otherModel: 'haiku',
    other: { agent: 'codex', connect: () => connectCodex() },
  },
  {
    agent: 'codex',
    connect: () => connectCodex(),
    subscribe: () => connectCodex('plan'),
    run: (cmd: string): Step => useTool('exec_command', { cmd }),
    runInBackground: (cmd: string): Step => useTool('exec_command', { cmd, yield_time_ms: 250 }),
    memory: '.codex',
    otherModel: 'gpt-6.1-sol',
    other: { agent: 'claude-code', connect: () => connectClaude() },
  },
];

const whoami = useTool('mcp__sessionboxer__whoami');

describe.each(AGENTS)('the real $agent', ({ agent, connect, run, ...its }) => {
  it("fails a turn at the provider's refusal, and no other, and takes a new credential", async () => {
    const model = await connect();
    const session = await tenant.start({ agent });
    let titlesRefused = 0;
    model.sideStep = () => (titlesRefused++, refuse(400, 'No titles today')());
    const titleRefused = eventually(() => expect(titlesRefused).toBeGreaterThan(0));
    model.on('Begin.', firstThen(refuse(529, 'Overloaded'), say('Begun.')));
    model.on('Go on.', say('Gone ', titleRefused, 'on.'));
    expect(await session.ask('Begin.')).toBe('Begun.');
    expect(model.callsFor('Begin.')).toHaveLength(2);
    expect(await session.ask('Go on.')).toBe('Gone on.');

    const refusals: [Step, RegExp][] = [
      [refuse(401, `Not ${model.token}`), /\(401: Not \[the token\]\).*Check the credential/s],
      [refuse(429, 'Too many requests'), /\(429: Too many requests\).*Wait a little/s],
      [refuse(529, 'Overloaded'), /\(529: Overloaded\).*Wait a little/s],
      [breakOff('It broke midway'), /It broke midway/],
    ];
    const messages = [];
    await session.setQueue('pause');
    for (const [index, [step]] of refusals.entries()) {
      model.on(`Try ${index}.`, step);
      messages.push(await session.send(`Try ${index}.`, 'queue'));
    }
    const waiting = await session.send('Finish.', 'queue');
    for (const [index, message] of messages.entries()) {
      await session.setQueue('resume');
      expect(await session.settled(message)).toMatchObject({
        state: 'failed',
        reply: '',
        error: expect.stringMatching(refusals[index]?.[1] ?? ''),
      });
      const { paused, items } = await session.queue();
      expect({ paused, waiting: items.length }).toEqual({ paused: true, waiting: 4 - index });
    }

    const plan = await its.subscribe();
    plan.on('Finish.', say('Finished.'));
    await session.setQueue('resume');
    expect(await session.settled(waiting)).toMatchObject({ state: 'done', reply: 'Finished.' });
    const { headers, conversation } = plan.lastCallFor('Finish.');
    expect(headers.authorization).toBe(`Bearer ${plan.token}`);
    expect(conversation).toContain('Begun.');

    await its.other.connect();
    plan.on('Use it up.', hitLimit(3_600));
    const limited = await session.play('Use it up.');
    expect(limited).toMatchObject({ state: 'failed', reply: '' });
    expect(limited.error).toContain('has reached its usage limit');
    const { resumesAt = '' } = await session.queue();
    expect(Date.parse(resumesAt)).toBeGreaterThan(Date.now() + 3_000_000);
    expect(limited.error).toContain(`It resets at ${resumesAt}.`);
    const [, path = '', body = ''] = /POST (\S+) with (\{.*\})/.exec(limited.error ?? '') ?? [];
    expect(await tenant.api.call('POST', path, JSON.parse(body))).toMatchObject({
      agent: its.other.agent,
      forkedFrom: { sessionId: session.id },
    });

    await tenant.api.call('DELETE', `/v1/credentials/${agent}`);
    expect((await session.play('Finish.')).error).toContain('No credential is set');
  });

  it('ends its command at a cancel, and nothing else', async () => {
    const model = await connect();
    const [server, command] = ['tail -f /etc/hostname', 'tail -f /etc/passwd'];
    model.on('Start the server.', its.runInBackground(server), say('It runs.'));
    model.on('Run the tests.', run(`trap '' TERM; sudo ${command}; touch /workspace/went-on`));
    model.on('Who are you?', whoami, say('Me.'));
    const session = await tenant.start({ agent });
    const pidsOf = (pattern: string): Promise<string> => runInBox(session, `pgrep -f '${pattern}'`);
    const spared = (): Promise<string[]> =>
      Promise.all([`^${server}`, '^\\S+node .*mcp-shim'].map(pidsOf));

    await session.ask('Start the server.');
    const message = await session.send('Run the tests.');
    await eventually(async () => {
      expect(await pidsOf(`^${command}`)).toMatch(/\d/);
      expect(JSON.stringify(ofKind(await session.transcript(), 'tool_call'))).toContain(command);
    });
    const before = await spared();
    expect(before).toEqual([expect.stringMatching(/^\d+\n/), expect.stringMatching(/^\d+\n/)]);
    await session.cancel();

    expect((await session.settled(message)).state).toBe('cancelled');
    expect(ofKind(await session.transcript(), 'tool_call').at(-1)?.toolCall?.status).toBe('failed');
    await eventually(async () => expect(await pidsOf(`^${command}`)).toBe(''));
    expect(await runInBox(session, 'ls /workspace')).toBe('');
    const after = await spared();
    expect(after.map((pids) => pids.split('\n')[0])).toEqual(
      before.map((pids) => pids.split('\n')[0]),
    );
    await session.ask('Who are you?');
    expect(model.lastCallFor('Who are you?').conversation).toContain(
      `\\"id\\":\\"${session.id}\\"`,
    );
  });

  it('finds its memory after a change of directory, keeps it apart from a fork, and admits its loss', async () => {
    const model = await connect();
    model.on('Move house.', run('mkdir -p deep/down && cd deep/down'), say('Moved.'));
    const origin = await tenant.start({ agent });
    await origin.ask('Move house.');
    const defaultModel = model.lastCallFor('Move house.').request.model;
    await origin.change({ model: its.otherModel });
    const prompts = [
      'Choose.',
      'Take the left.',
      'Take the right.',
      'And you?',
      'And I?',
      'Anyone?',
    ];
    for (const prompt of prompts) model.on(prompt, whoami, say('Yes.'));
    await origin.ask('Choose.');

    const fork = await origin.fork();
    await origin.stop();
    await origin.change({ model: null });
    await origin.resume();
    await Promise.all([origin.ask('Take the left.'), fork.ask('Take the right.')]);
    await Promise.all([origin.ask('And I?'), fork.ask('And you?')]);

    const [left, right] = [model.lastCallFor('And I?'), model.lastCallFor('And you?')];
    expect(left.conversation).toMatch(/Move house.*Take the left/);
    expect(left.conversation).not.toContain('Take the right');
    expect(right.conversation).toMatch(/Move house.*Take the right/);
    expect(right.conversation).not.toContain('Take the left');
    expect(model.lastCallFor('Take the right.').conversation).toContain(
      `\\"id\\":\\"${fork.id}\\"`,
    );
    expect(left.request.model).toBe(defaultModel);
    expect(right.request.model).toBe(model.lastCallFor('Choose.').request.model);
    expect(right.request.model).not.toBe(defaultModel);
    expect(textsOf(ofKind(await origin.transcript(), 'error'))).toEqual([]);

    await runInBox(fork, `rm -r /home/agent/${its.memory}`);
    await fork.stop();
    await fork.resume();
    await fork.ask('Anyone?');
    expect(outline(await fork.transcript())).toContainEqual(
      expect.stringContaining("The agent's memory of earlier turns is gone"),
    );
    const anew = model.lastCallFor('Anyone?').conversation;
    expect(anew).not.toContain('Move house.');
    expect(anew).toContain('You are the agent of the Sessionboxer session');
  });
});
