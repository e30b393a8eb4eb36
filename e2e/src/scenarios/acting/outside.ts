import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { eventually } from '@sessionboxer/testing';
import { Api } from '../../client/api.js';
import { named } from '../../client/tools.js';
import { Folder } from '../../stand-ins/folder.js';
import { KeyAdder } from '../../stand-ins/key-adder.js';
import { anotherTenant, stack, tenant } from '../fixtures.js';

const CONFORMANCE = fileURLToPath(
  new URL('../../../../node_modules/.bin/conformance', import.meta.url),
);

async function connect({ url, key = '' }: Api): Promise<Client> {
  const client = new Client({ name: 'tests', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  return client;
}

async function call(
  client: Client,
  name: string,
  args: Record<string, unknown> = {},
): Promise<Record<string, unknown>> {
  const { structuredContent, content } = CallToolResultSchema.parse(
    await client.callTool({ name, arguments: args }),
  );
  return structuredContent ?? { refused: JSON.stringify(content) };
}

describe('an agent outside any box', () => {
  beforeAll(() => stack.startTwins());

  it("has the cross-session tools within its key's tenant, and is shown and capped as an agent", async () => {
    await tenant.changeSettings({ agentSessionCap: 1 });
    const client = await connect(tenant.api);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual([
      'sessions_list',
      'session_get',
      'session_create',
      'session_message',
      'session_wait',
      'session_stop',
    ]);
    expect((await call(client, 'whoami')).refused).toContain('inside a box');

    const request = { provider: 'shell', first_prompt: '$ echo first' };
    const child = named(tenant, await call(client, 'session_create', request));
    expect((await call(client, 'session_create', request)).refused).toContain('allows 1 alive');
    await call(client, 'session_message', { id: child.id, text: 'recall' });
    await eventually(async () =>
      expect(await call(client, 'session_wait', { id: child.id })).toMatchObject({
        lastReply: expect.stringContaining("'s agent, outside any box"),
      }),
    );
    expect(await call(client, 'sessions_list')).toMatchObject({
      sessions: [{ id: child.id, mine: true, self: false, createdBy: { kind: 'session' } }],
    });

    const stranger = await connect((await anotherTenant()).api);
    expect(await call(stranger, 'sessions_list')).toEqual({ sessions: [], next: null });
    for (const name of names.filter((it) => !['sessions_list', 'session_create'].includes(it))) {
      const args = { id: child.id, ...(name === 'session_message' && { text: 'Hello' }) };
      expect([name, (await call(stranger, name, args)).refused]).toEqual([
        name,
        expect.stringContaining('no such session'),
      ]);
    }
    expect((await new Api(stack.url).refusal('POST', '/mcp', {})).status).toBe(401);
    expect((await stack.operator.refusal('POST', '/mcp', {})).status).toBe(403);
    expect((await tenant.api.refusal('POST', '/mcp', Array(11).fill({}))).detail).toContain(
      'at most 10',
    );
    expect(await call(client, 'session_stop', { id: child.id })).toMatchObject({
      status: 'stopped',
    });
  });

  it.each(['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection'])(
    'finds a server that passes the conformance scenario %s',
    async (scenario) => {
      const proxy = new KeyAdder(tenant.api);
      await proxy.listen();
      await using folder = await Folder.with({});
      const args = [CONFORMANCE, 'server', '--url', `${proxy.url}/mcp`, '--scenario', scenario];
      const { stdout } = await promisify(execFile)(process.execPath, args, {
        cwd: folder.path,
      }).finally(() => proxy.close());

      expect(stdout).toMatch(/Passed: ([1-9])\/\1, 0 failed/);
    },
  );
});
