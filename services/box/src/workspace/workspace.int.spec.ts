import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFile, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { DAEMON_HOST, PROXY_PORT } from '@sessionboxer/link';

import type { Handlers } from '../testing/runtime-end.js';
import { TestBox } from '../testing/test-box.js';

const origin = mkdtempSync(join(tmpdir(), 'origin-'));
const url = 'http://localhost/.git';
const env = { http_proxy: `http://${DAEMON_HOST}:${PROXY_PORT}`, no_proxy: 'localhost' };

/** Answers what is asked of the proxy with the origin's files, which is git's dumb protocol. */
const server = createServer((request, response) => {
  const { pathname } = new URL(request.url ?? '');
  if (pathname.startsWith('/private')) {
    response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    return;
  }
  readFile(join(origin, pathname), (error, body) =>
    response.writeHead(error ? 404 : 200).end(body),
  );
});
const handlers: Handlers = { proxy: (stream) => server.emit('connection', stream) };

function git(...args: string[]): string {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  const env = { PATH: process.env.PATH };
  return execFileSync('git', [...identity, ...args], { cwd: origin, env, stdio: 'pipe' })
    .toString()
    .trim();
}

function commit(version: string): void {
  writeFileSync(join(origin, 'version'), `${version}\n`);
  git('add', 'version');
  git('commit', '-m', version);
}

beforeAll(() => {
  git('init', '--initial-branch=main');
  commit('commit');
  commit('tag');
  git('tag', 'v1');
  commit('main');
  git('checkout', '-b', 'topic');
  commit('topic');
  git('checkout', '--detach');
  commit('pull');
  git('update-ref', 'refs/pull/1/head', 'HEAD');
  git('checkout', 'main');
  git('update-server-info');
});
afterEach(() => TestBox.removeAll());
afterAll(() => rmSync(origin, { recursive: true }));

describe('repositories', () => {
  it('are cloned through the proxy, at a branch, a tag, a commit or another ref', async () => {
    const refs = [
      undefined,
      'main',
      'topic',
      'v1',
      git('rev-parse', '--short', 'main~2'),
      'pull/1/head',
    ];
    const repos = refs.map((ref, index) => ({ url, ref, name: `r${index}` }));
    const box = await TestBox.ready({ repos, env }, handlers);
    const { text } = await box.play(
      '$ echo $PWD $(cat */version) $(git -C r2 branch --show-current)',
    );
    expect(text).toBe('/workspace main main topic tag commit pull topic\n');
  });

  it('hold the agent if there is only one, and are left alone at the next boot', async () => {
    const box = await TestBox.ready({ repos: [{ url, name: 'app' }], env }, handlers);
    await box.play('$ echo edited > version');
    await box.reboot();
    expect((await box.play('$ pwd; cat version')).text).toBe('/workspace/app\nedited\n');
  });

  it.each([
    ['a missing ref', { url, ref: 'nope' }, "couldn't find remote ref nope"],
    ['a ref like an option', { url, ref: '--orphan=x' }, 'is not a branch'],
    ['a URL like an option', { url: '--version' }, "repository '--version' does not exist"],
    ['a URL that wants a password', { url: 'http://localhost/private' }, 'prompts disabled'],
  ])('fail the start and leave nothing behind, given %s', async (_case, repo, reason) => {
    const box = await TestBox.create();
    box.handlers = handlers;
    expect(await box.boot({ repos: [{ ...repo, name: 'app' }], env })).toEqual({
      case: 'startFailure',
      value: expect.stringContaining(reason),
    });
    expect(await box.sh('ls -A /workspace')).toBe('.sessionboxer\n');
  });
});

describe('session.json', () => {
  it('follows the orders, whatever the agent did to it', async () => {
    const box = await TestBox.ready();
    const file = '.sessionboxer/session.json';
    for (const damage of [
      'rm -r .sessionboxer',
      'rm -r .sessionboxer; touch .sessionboxer',
      'rm -r .sessionboxer; mkdir other; ln -s other .sessionboxer',
      `rm ${file}; mkdir -p ${file}/deep`,
      `rm ${file}; ln -s ../other/file ${file}`,
      'chmod 000 .sessionboxer',
    ]) {
      expect((await box.play(`$ ${damage}`)).text).toBe('');
      const sessionJson = JSON.stringify({ damage });
      box.order({ sessionJson });
      expect((await box.play(`$ cat ${file}`)).text).toBe(sessionJson);
    }
    expect((await box.play('$ ls -A other')).text).toBe('');
  });
});
