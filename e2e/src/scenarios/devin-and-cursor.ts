import { hash, randomUUID } from 'node:crypto';
import { chmod, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import { create as createTar } from 'tar';
import type { Session } from '../client/session.js';
import * as search from '../harness/search.js';
import { Folder } from '../stand-ins/folder.js';
import { stack, tenant, web } from './fixtures.js';

const AGENTS = [
  {
    agent: 'devin',
    archive: `static.devin.ai/cli/3000.11.3/devin-3000.11.3-${process.arch === 'x64' ? 'x86_64' : 'aarch64'}-unknown-linux.tar.gz`,
    program: 'bin/devin',
    variable: 'WINDSURF_API_KEY',
    next: { token: `made-up-${randomUUID()}`, variable: 'WINDSURF_API_KEY' },
  },
  {
    agent: 'cursor',
    archive: `downloads.cursor.com/lab/2026.08.11-e8db854/linux/${process.arch}/agent-cli-package.tar.gz`,
    program: 'dist-package/cursor-agent',
    variable: 'CURSOR_API_KEY',
    next: { token: `eyJhbGciOiJub25lIn0.e30.${randomUUID()}`, variable: 'CURSOR_AUTH_TOKEN' },
  },
];

async function publishStandIn(agent: string, archive: string, program: string): Promise<void> {
  await using folder = await Folder.with({
    [program]: `#!/bin/sh\nexec node "$0.mjs" ${agent} "$@"\n`,
    [`${program}.mjs`]: await readFile(
      new URL('../stand-ins/vendor-agent.mjs', import.meta.url),
      'utf8',
    ),
  });
  await chmod(join(folder.path, program), 0o755);
  const files = [program, `${program}.mjs`];
  web.put(`/mirror/${archive}`, await buffer(createTar({ cwd: folder.path, gzip: true }, files)));
}

async function report(session: Session, text: string): Promise<unknown> {
  return JSON.parse(await session.ask(text));
}

describe.each(AGENTS)('a stand-in for $agent', ({ agent, archive, program, variable, next }) => {
  it('is installed once, finds its token, tools and memory, and leaves the token nowhere', async () => {
    const credential = `/v1/credentials/${agent}`;
    const token = `made-up-${randomUUID()}`;
    expect(await tenant.api.refusal('POST', '/v1/sessions', { agent })).toMatchObject({
      code: 'credential_missing',
    });
    expect(await tenant.api.refusal('PUT', credential, { token, baseUrl: web.url })).toMatchObject({
      detail: expect.stringContaining('baseUrl'),
    });
    await tenant.api.call('PUT', credential, { token });

    const origin = await tenant.create({ agent, model: 'large' });
    expect((await origin.reaches('error')).error).toMatch(/could not be installed from .*404/);
    await publishStandIn(agent, archive, program);
    await origin.resume();
    const always = {
      asksFirst: false,
      updatesItself: false,
      model: 'large',
      tools: expect.arrayContaining(['whoami']),
    };
    expect(await report(origin, 'one')).toEqual({
      ...always,
      variable,
      tokenDigest: hash('sha256', token),
      memory: ['one'],
    });

    const snapshot = await origin.snapshot();
    // Each place comes with a word that it does hold, to show that the search can find one there.
    const places: [string, string, () => search.Contents | Promise<search.Contents>][] = [
      ['files', 'mcp-shim.cjs', () => search.filesOf(origin)],
      ['container', origin.id, () => search.containerConfigOf(origin)],
      ['image', origin.id, () => search.configAndHistoryOf(snapshot.image)],
      ['database', origin.id, () => search.rowsOf(stack.database.url)],
      ['logs', '"agents-runtime"', () => search.logs()],
    ];
    for (const [place, control, read] of places) {
      const found = await search.wordsIn(await read(), [control, token]);
      expect({ place, found }).toEqual({ place, found: [control] });
    }
    const [processes = ''] = await Array.fromAsync(await search.processesOf(origin));
    expect(String(processes).split(token)).toHaveLength(2);

    await tenant.api.call('PUT', credential, { token: next.token });
    const changed = { ...always, variable: next.variable, tokenDigest: hash('sha256', next.token) };
    expect(await report(origin, 'two')).toEqual({ ...changed, memory: ['one', 'two'] });

    const downloads = web.requests.length;
    const fork = await origin.fork({ snapshotId: snapshot.id });
    expect(await report(fork, 'three')).toEqual({ ...changed, memory: ['one', 'three'] });
    expect(web.requests).toHaveLength(downloads);
    expect(await search.unlisted(origin, fork)).toEqual([]);

    await tenant.api.call('DELETE', credential);
    expect((await fork.play('four')).error).toContain('Check its credential');
  });
});
