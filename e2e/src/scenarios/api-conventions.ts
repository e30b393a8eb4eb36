import { randomUUID } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { Api, WAIT } from '../client/api.js';
import { Session } from '../client/session.js';
import * as shapes from '../client/shapes.js';
import { ofKind, upTo } from '../client/transcript.js';
import { ofSession, resourcesWith } from '../harness/docker.js';
import { holdTurn } from './agents.js';
import { anotherTenant, git, stack, tenant } from './fixtures.js';

const newKey = (): Record<string, string> => ({ 'idempotency-key': randomUUID() });

describe('the API', () => {
  it('answers bad input with a problem document that names the field, and does nothing', async () => {
    const { path } = await tenant.create();
    const url = git.urlOf('app');
    const create = (fields: object): [string, string, object] => [
      'POST',
      '/v1/sessions',
      { agent: 'shell', ...fields },
    ];
    const cases: [field: string, method: string, path: string, body?: unknown][] = [
      ['agent', 'POST', '/v1/sessions', {}],
      ['agent', ...create({ agent: 'no-such-agent' })],
      ['title', ...create({ title: 'x'.repeat(201) })],
      ['title', ...create({ title: 7 })],
      ['autoSnapshot', ...create({ autoSnapshot: 'yes' })],
      ['autosnapshot', ...create({ autosnapshot: true })],
      ['agentTools', ...create({ agentTools: 'some' })],
      ['environment', ...create({ environment: 'mainframe' })],
      ['prompt', ...create({ prompt: ' ' })],
      ['repos.0.url', ...create({ repos: [{ url: 'not a URL' }] })],
      ['repos.0.url', ...create({ repos: [{ url: url.replace('//', '//user:password@') }] })],
      ['repos.0.ref', ...create({ repos: [{ url, ref: '--help' }] })],
      ['repos.0.name', ...create({ repos: [{ url, name: '../outside' }] })],
      ['repos.1.name', ...create({ repos: [{ url }, { url }] })],
      ['body', 'POST', '/v1/sessions', '{"agent": '],
      ['body', 'POST', '/v1/sessions', '[]'],
      ['title', 'PATCH', path, { title: '' }],
      ['text', 'POST', `${path}/messages`, { text: '' }],
      ['text', 'POST', `${path}/messages`, { text: 'x'.repeat(200_001) }],
      ['when', 'POST', `${path}/messages`, { text: 'hello', when: 'soon' }],
      ['position', 'PATCH', `${path}/queue/${randomUUID()}`, { position: -1 }],
      ['conversation', 'POST', `${path}/forks`, { conversation: 'old' }],
      ['limit', 'GET', '/v1/sessions?limit=0'],
      ['after', 'GET', '/v1/sessions?after=yesterday'],
      ['after', 'GET', `${path}/transcript?after=-1`],
      ['snapshotKeep', 'PATCH', '/v1/settings', { snapshotKeep: 1.5 }],
      ['command', 'PUT', '/v1/agents/mine', { args: [] }],
      ['name', 'PUT', '/v1/agents/Not%20a%20name', { command: 'true' }],
      ['token', 'PUT', '/v1/credentials/claude-code', { token: '', baseUrl: git.url }],
      ['baseUrl', 'PUT', '/v1/credentials/claude-code', { token: 'made-up', baseUrl: 'nowhere' }],
    ];

    for (const [field, method, target, body] of cases) {
      const request = `${method} ${target}`;
      expect({ request, ...(await tenant.api.refusal(method, target, body)) }).toMatchObject({
        request,
        status: 400,
        detail: expect.stringContaining(`${field}: `),
        errors: [{ field }],
      });
    }
    expect(await tenant.sessions()).toMatchObject([{ queueLength: 0 }]);
  });

  it('answers 404 for an id or a route that names nothing', async () => {
    for (const path of [
      `/v1/sessions/${randomUUID()}`,
      '/v1/sessions/nonsense',
      `/v1/snapshots/${randomUUID()}`,
      '/v1/nothing',
    ]) {
      expect((await tenant.api.refusal('GET', path)).status).toBe(404);
    }
  });

  it('carries the longest message to the agent and back, and answers 413 to a body beyond the limit', async () => {
    const session = await tenant.start();
    const longest = '€'.repeat(200_000);

    await session.ask(longest);
    expect((await session.ask('recall')).includes(longest)).toBe(true);
    expect(
      await tenant.api.refusal('POST', `${session.path}/messages`, { text: 'x'.repeat(2_000_000) }),
    ).toMatchObject({
      status: 413,
      code: 'body_too_large',
    });
  });

  it('pages sessions, transcripts and snapshots with no gap and no repeat', async () => {
    const session = await tenant.start();
    for (const n of upTo(2)) await session.ask(`note ${n}`);
    for (const _ of upTo(3)) await session.snapshot();
    const later = [await tenant.create(), await tenant.create()];

    const sessions = await tenant.api.pages('/v1/sessions', shapes.session, 2);
    expect(sessions.map((page) => page.map(({ id }) => id))).toEqual([
      later.map(({ id }) => id).reverse(),
      [session.id],
    ]);
    const entries = await tenant.api.pages(`${session.path}/transcript`, shapes.entry, 3);
    expect(entries.map((page) => page.map(({ seq }) => seq))).toEqual([[1, 2, 3], [4, 5, 6], [7]]);
    const snapshots = await tenant.api.pages(`${session.path}/snapshots`, shapes.snapshot, 1);
    expect(snapshots.map((page) => page.map(({ ordinal }) => ordinal))).toEqual([[1], [2], [3]]);
  });

  it('answers slow work at once, or when it has settled, or when the preferred wait is up', async () => {
    const created = await tenant.api.send('POST', '/v1/sessions', { agent: 'shell' });
    expect(created).toMatchObject({ status: 202, body: { status: 'creating' } });
    const session = Session.started(
      tenant.api,
      await tenant.api.call('GET', Session.of(tenant.api, created.body).path, undefined, WAIT),
    );
    expect(await tenant.api.send('POST', `${session.path}/snapshots`)).toMatchObject({
      status: 202,
      body: { state: 'pending' },
    });

    const turn = await holdTurn(session);
    const patient = session.settled(turn.message);
    const impatient = await tenant.api.send(
      'GET',
      `${session.path}/messages/${turn.message.id}`,
      undefined,
      { prefer: 'wait=1' },
    );
    expect(impatient.body).toMatchObject({ state: 'running', reply: 'before\n' });
    expect(impatient.headers.get('preference-applied')).toBe('wait=1');
    await turn.finish();
    expect(await patient).toMatchObject({ state: 'done', reply: 'before\nafter\n' });
  });

  it('does what has an Idempotency-Key once, whether it is repeated at the same time or later', async () => {
    async function postRepeatedly(path: string, body?: object): Promise<unknown> {
      const headers = { ...WAIT, ...newKey() };
      const post = (): Promise<unknown> => tenant.api.call('POST', path, body, headers);
      const [first, ...repeats] = [...(await Promise.all(upTo(5).map(post))), await post()];
      for (const repeat of repeats) expect(repeat).toEqual(first);
      return first;
    }

    const session = Session.started(
      tenant.api,
      await postRepeatedly('/v1/sessions', { agent: 'shell' }),
    );
    await postRepeatedly(`${session.path}/messages`, { text: '$ echo once >> log' });
    await postRepeatedly(`${session.path}/snapshots`);
    await postRepeatedly(`${session.path}/forks`, {});

    expect(await session.ask('$ cat log')).toBe('once');
    expect(ofKind(await session.transcript(), 'message')).toHaveLength(2);
    expect(await session.snapshots()).toMatchObject([{ reason: 'manual' }, { reason: 'fork' }]);
    expect(await tenant.sessions()).toHaveLength(2);
    expect((await resourcesWith(ofSession(session.id))).containers).toHaveLength(1);
  });

  it("refuses an Idempotency-Key that another request has used, and keeps tenants' keys apart", async () => {
    const key = newKey();
    const session = Session.of(
      tenant.api,
      await tenant.api.call('POST', '/v1/sessions', { agent: 'shell' }, key),
    );

    const reused = { status: 409, code: 'idempotency_key_reused' };
    expect(
      await tenant.api.refusal('POST', '/v1/sessions', { agent: 'shell', title: 'Other' }, key),
    ).toMatchObject(reused);
    expect(await tenant.api.refusal('POST', `${session.path}/stop`, undefined, key)).toMatchObject(
      reused,
    );
    const { api } = await anotherTenant();
    expect(
      Session.of(api, await api.call('POST', '/v1/sessions', { agent: 'shell' }, key)).id,
    ).not.toBe(session.id);
    expect(await tenant.sessions()).toHaveLength(1);
  });

  it('answers 503 for what needs a service that is down, and goes on with the rest', async () => {
    const session = await tenant.start();
    const anyone = new Api(stack.url);
    const key = newKey();
    const takeSnapshot = [
      'POST',
      `${session.path}/snapshots`,
      undefined,
      { ...key, ...WAIT },
    ] as const;

    expect(await stack.stop('snapshots')).toBe(0);
    expect(await tenant.api.refusal(...takeSnapshot)).toMatchObject({
      status: 503,
      code: 'service_unavailable',
    });
    expect(await anyone.refusal('GET', '/readyz')).toMatchObject({
      status: 503,
      detail: expect.stringContaining('snapshots'),
    });
    expect((await anyone.send('GET', '/healthz')).status).toBe(200);
    expect(await session.ask('$ echo unaffected')).toBe('unaffected');

    expect(await stack.stop('tenants')).toBe(0);
    expect((await tenant.api.refusal('GET', session.path)).status).toBe(503);

    await stack.start();
    expect(await tenant.api.call(...takeSnapshot)).toMatchObject({ ordinal: 1, state: 'ready' });
  });
});
