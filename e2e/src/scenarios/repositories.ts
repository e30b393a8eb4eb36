import { describe, expect, it } from '@jest/globals';
import { ofKind, textsOf } from '../client/transcript.js';
import { git, tenant } from './fixtures.js';

describe('repositories', () => {
  it('starts the agent inside a sole one, and changes none of its files', async () => {
    const { url } = await git.create('app', { 'README.md': 'An app\n' });
    const session = await tenant.start({ repos: [{ url }] });

    expect(await session.view()).toMatchObject({ title: 'app', repos: [{ url, name: 'app' }] });
    expect(await session.ask('$ pwd; cat README.md; git status --short --ignored')).toBe(
      '/workspace/app\nAn app',
    );
  });

  it('starts the agent in the workspace when there are two, each under its name', async () => {
    const app = await git.create('app', { 'README.md': 'An app\n' });
    const lib = await git.create('lib', { 'README.md': 'A library\n' });
    const session = await tenant.start({
      repos: [{ url: app.url }, { url: lib.url, name: 'shared' }],
    });

    expect(await session.ask('$ pwd; cat app/README.md shared/README.md')).toBe(
      '/workspace\nAn app\nA library',
    );
  });

  it('does not bring back one that was moved away, on resume or in a fork', async () => {
    const { url } = await git.create('app', { 'README.md': 'An app\n' });
    const session = await tenant.start({ repos: [{ url }] });
    await session.ask('$ mv /workspace/app /workspace/moved');
    await session.stop();
    await session.resume();

    for (const each of [session, await session.fork()])
      expect(await each.ask('$ ls /workspace')).toBe('moved');
  });

  it('checks out the branch, the tag or the commit that is named', async () => {
    const repository = await git.create('app', { version: 'tag\n' });
    await repository.git('tag', 'v1');
    const commit = await repository.commit({ version: 'commit\n' });
    await repository.commit({ version: 'branch\n' });
    await repository.git('branch', 'feature/next');
    await repository.commit({ version: 'main\n' });
    const refs = { a: 'v1', b: commit, c: 'feature/next', d: undefined };
    const session = await tenant.start({
      repos: Object.entries(refs).map(([name, ref]) => ({ url: repository.url, name, ref })),
    });

    expect(await session.ask('$ cat */version')).toBe('tag\ncommit\nbranch\nmain');
  });

  it('gives the reason and a next step when a clone fails, and clones on resume', async () => {
    const session = await tenant.create({ repos: [{ url: git.urlOf('late') }] });

    const { error } = await session.reaches('error');
    expect(error).toMatch(/'late' could not be cloned.*not found.*Check its URL/s);
    expect(textsOf(ofKind(await session.transcript(), 'error'))).toEqual([error]);

    await git.create('late', { 'README.md': 'Here at last\n' });
    expect((await session.resume()).status).toBe('idle');
    expect(await session.ask('$ cat README.md')).toBe('Here at last');
  });

  it('names a ref that does not exist', async () => {
    const { url } = await git.create('app', { 'README.md': 'An app\n' });
    const session = await tenant.create({ repos: [{ url, ref: 'no-such-branch' }] });

    expect((await session.reaches('error')).error).toContain('no-such-branch');
  });
});
