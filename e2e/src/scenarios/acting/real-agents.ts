import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import { markersOf, named } from '../../client/tools.js';
import { runInBox } from '../../harness/docker.js';
import { type ModelAccount, say, type Step, useTool } from '../../stand-ins/model-server.js';
import { connectClaude, connectCodex } from '../agents.js';
import { stack, tenant } from '../fixtures.js';

const PROMPT = 'Have Codex review this.';

function ours(name: string, input?: object): Step {
  return useTool(`mcp__sessionboxer__${name}`, input);
}

/** What the model was last shown, without JSON's escapes. */
function lastShown(account: ModelAccount, prompt: string): string {
  return JSON.stringify(account.lastCallFor(prompt).request.messages.at(-1)).replaceAll('\\', '');
}

/** A model that goes by its last tool result, and so waits as often as it takes. */
function delegating(claude: ModelAccount): Step {
  return () => {
    const result = lastShown(claude, PROMPT);
    const [, cardId] = /"id":"([\da-f-]{36})"/.exec(result) ?? [];
    const [, id] = /"sessionId":"([\da-f-]{36})"/.exec(result) ?? [];
    const [, verdict] = /"lastReply":"(Looks[^"]*)"/.exec(result) ?? [];
    if (verdict) return say(`Codex says: ${verdict}`)();
    if (result.includes('"allowed"'))
      return ours('session_message', { id, text: 'What is your verdict?' })();
    if (result.includes('"pending"')) return ours('approval_wait', { id: cardId })();
    return (id ? ours('session_wait', { id }) : say(`Lost at ${result}`))();
  };
}

describe('the real Claude Code', () => {
  beforeAll(() => stack.startTwins());

  it('creates a Codex session once allowed, gets its reply, and like it loses and regains the tools', async () => {
    const [claude, codex] = [await connectClaude(), await connectCodex()];
    claude.on(
      PROMPT,
      ours('session_create', { provider: 'codex', title: 'Review', first_prompt: 'Read it.' }),
      delegating(claude),
    );
    codex.on('Read it.', say('Read.'));
    codex.on('What is your verdict?', say('Looks good.'));
    const parent = await tenant.start({ agent: 'claude-code', title: 'Lead' });

    const turn = await parent.send(PROMPT);
    await eventually(async () =>
      expect(await tenant.approvals()).toMatchObject([
        { summary: "Claude Code wants to create a Session 'Review'" },
      ]),
    );
    const [card] = await tenant.approvals();
    const child = named(tenant, (await tenant.answer(card?.id ?? '', 'allow')).result);
    expect(await parent.settled(turn)).toMatchObject({
      state: 'done',
      reply: 'Codex says: Looks good.',
    });
    expect(codex.lastCallFor('What is your verdict?').conversation).toContain(
      'from Session Lead (its Agent)',
    );
    expect(await markersOf(parent)).toEqual(['sent a message to Review']);

    for (const [session, account, remembered] of [
      [parent, claude, PROMPT],
      [child, codex, 'Read it.'],
    ] as const) {
      for (const agentTools of ['off', 'all'] as const) {
        const prompt = `Who are you under ${agentTools}?`;
        account.on(prompt, ours('whoami'), say('So.'));
        await session.change({ agentTools });
        await session.ask(prompt);

        const isServed = (await runInBox(session, "pgrep -f '^\\S+node .*mcp-shim'")) !== '';
        const isAnswered = lastShown(account, prompt).includes(`"id":"${session.id}"`);
        expect({ agentTools, isServed, isAnswered }).toEqual({
          agentTools,
          isServed: agentTools === 'all',
          isAnswered: agentTools === 'all',
        });
        expect(account.lastCallFor(prompt).conversation).toContain(remembered);
      }
    }
  });
});
