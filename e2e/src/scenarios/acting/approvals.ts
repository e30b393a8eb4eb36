import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import { named, resultIn, tool, use } from '../../client/tools.js';
import { ofKind } from '../../client/transcript.js';
import { madeUpSecret, STARS } from '../../harness/made-up-secrets.js';
import { callBetweenTurns } from '../../harness/mcp-shim.js';
import { git, stack, tenant } from '../fixtures.js';

describe('a card', () => {
  beforeAll(() => stack.startTwins());

  it('shows what is asked, is settled once, ends the wait, and is denied by a tightening', async () => {
    const { url } = await git.create('asked-for', { 'README.md': 'Hello\n' });
    const parent = await tenant.start();
    const request = {
      first_prompt: '$ cat README.md',
      title: 'Backend tests',
      repos: [{ source: { type: 'git', url } }],
    };
    expect(await parent.ask(tool('session_create', { ...request, provider: 'nobody' }))).toMatch(
      /^error: provider: choose one of/,
    );

    const turn = await parent.send(
      [
        tool('session_create', request),
        tool('approval_wait', { id: '{{id}}', timeout_s: 20 }),
      ].join('\n'),
    );
    await parent.hasSaid(turn, '"pending":true');
    const [{ id } = { id: '' }, ...others] = await tenant.approvals('?status=pending');
    expect(others).toEqual([]);
    const [allowed, again] = await Promise.all([
      tenant.answer(id, 'allow'),
      tenant.answer(id, 'allow'),
    ]);
    expect(again).toEqual(allowed);
    expect(await tenant.api.refusal('POST', `/v1/approvals/${id}/deny`)).toMatchObject({
      status: 409,
      code: 'approval_settled',
    });

    const child = named(tenant, allowed.result);
    const [, waited] = (await parent.settled(turn)).reply?.split('\n') ?? [];
    expect(resultIn(waited)).toMatchObject({
      status: 'allowed',
      result: { sessionId: child.id, title: 'Backend tests' },
    });
    const asked = {
      id,
      summary: "Shell wants to create a Session 'Backend tests'",
      request: { prompt: request.first_prompt, repos: [{ url }] },
    };
    await eventually(async () =>
      expect(
        ofKind(await parent.transcript(), 'approval').map(({ approval }) => approval),
      ).toMatchObject([
        { ...asked, status: 'pending', decidedBy: null },
        {
          ...asked,
          status: 'allowed',
          decidedBy: { kind: 'user' },
          result: { url: (await child.view()).url },
        },
      ]),
    );
    await eventually(async () =>
      expect(await use(parent, 'session_wait', { id: child.id })).toMatchObject({
        still_running: false,
        lastReply: 'Hello\n',
      }),
    );
    expect(await child.ask(tool('approval_wait', { id }))).toContain('no such approval');

    const denied = await use(parent, 'session_create', request);
    await tenant.answer(String(denied.id), 'deny');
    expect(await use(parent, 'approval_wait', { id: denied.id })).toMatchObject({
      status: 'denied',
    });

    await use(parent, 'session_create', request);
    await parent.change({ agentTools: 'session' });
    expect(await tenant.approvals()).toMatchObject([
      {
        status: 'denied',
        decidedBy: { kind: 'system' },
        error: expect.stringContaining('"session"'),
      },
      { status: 'denied', decidedBy: { kind: 'user' } },
      { status: 'allowed' },
    ]);
    expect(await tenant.sessions()).toHaveLength(2);
  });

  it('for a fork shows its document, with no secret in it', async () => {
    const value = madeUpSecret();
    await tenant.api.call('PUT', '/v1/variables/DEPLOY_KEY', { value });
    await tenant.changeSettings({ agentFork: 'ask' });
    const parent = await tenant.start();

    const fork = { conversation: 'handoff', document: `The key is ${value}.` };
    await callBetweenTurns(parent, [['session_fork', fork]]);

    const [card] = await tenant.approvals();
    expect(card).toMatchObject({
      kind: 'session_fork',
      request: { document: `The key is ${STARS}.` },
    });
    const child = named(tenant, (await tenant.answer(card?.id ?? '', 'allow')).result);
    expect(await child.view()).toMatchObject({ forkedFrom: { sessionId: parent.id } });
  });
});
