import { describe, expect, it } from '@jest/globals';
import {
  containerConfigOf,
  filesOf,
  logs,
  processesOf,
  rowsOf,
  wordsIn,
} from '../harness/search.js';
import { GitHubGraph } from '../stand-ins/github-graph.js';
import { github, stack, tenant } from './fixtures.js';

const IDENTITY = { name: 'Tests "quoted" \\ #1', email: 'tests@example.invalid' };

async function connectGitHub(): Promise<string> {
  const token = github.issueToken();
  await tenant.setCredential('github', { token, baseUrl: github.secureUrl });
  return token;
}

describe('a private repository on GitHub', () => {
  it("is cloned, fetched and pushed as the tenant's person, with a token that the box never has", async () => {
    const token = await connectGitHub();
    await tenant.api.call('PATCH', '/v1/settings', { gitIdentity: IDENTITY, allowedHosts: [] });
    const app = await github.create('team/app', { 'README.md': 'Private\n' });
    const other = await github.create('team/other', { 'README.md': 'Not of this session\n' });
    const session = await tenant.start({ repos: [{ url: app.url }] });
    await tenant.api.call('PATCH', '/v1/settings', { gitIdentity: null, allowedHosts: ['*'] });
    await app.commit({ later: 'Fetched\n' });

    const reply = await session.ask(
      '$ git pull -q && cat README.md later && git config remote.origin.url',
      // Over git's buffer, so that it is sent in chunks.
      '$ head -c 3000000 /dev/urandom > large && git add large && git commit -qm Large',
      '$ GIT_TRACE_CURL=/tmp/trace git push -q origin HEAD:work && env > /tmp/env',
    );
    expect(reply).toBe(`Private\nFetched\n${app.url}`);
    expect(await app.git('log', '-1', '--format=%an|%ae|%cn', 'work')).toBe(
      `${IDENTITY.name}|${IDENTITY.email}|${IDENTITY.name}`,
    );

    const plain = other.url.replace('https:', 'http:');
    const around = `${app.url.replace('https:', 'http:')}/../other.git/info/refs?service=git-upload-pack`;
    expect(await session.ask(`$ GIT_SSL_NO_VERIFY=1 git ls-remote ${other.url}`)).toContain(
      'could not read Username',
    );
    await session.ask(`$ git ls-remote ${plain}`, `$ curl -s --path-as-is '${around}'`);
    expect(github.authorized.filter((path) => path.includes('other'))).toEqual([]);

    const forms = [token, Buffer.from(`x-access-token:${token}`).toString('base64')];
    expect(await wordsIn(await filesOf(session), [...forms, 'git-receive-pack'])).toEqual([
      'git-receive-pack',
    ]);
    for (const place of [
      await processesOf(session),
      await containerConfigOf(session),
      await logs(),
      rowsOf(stack.database.url),
    ])
      expect(await wordsIn(place, forms)).toEqual([]);

    const fork = await session.fork();
    await fork.ask('$ git commit -q --allow-empty -m Forked && git push -q origin HEAD:forked');
    expect(await app.git('log', '-1', '--format=%s|%ae', 'forked')).toBe(
      `Forked|${IDENTITY.email}`,
    );
  });

  it('says what to do at each refused clone, and is cloned on resume', async () => {
    const url = `${github.url}/team/late.git`;
    const gitIdentity = { name: 'Another', email: 'another@example.invalid' };
    await tenant.api.call('PATCH', '/v1/settings', { gitIdentity: IDENTITY });
    const session = await tenant.create({ repos: [{ url }], gitIdentity });
    expect((await session.reaches('error')).error).toMatch(
      /private.*PUT \/v1\/credentials\/github/,
    );

    await tenant.setCredential('github', {
      token: 'made-up-and-wrong',
      baseUrl: `${github.url}/api/v3`,
    });
    expect((await session.resume()).error).toMatch(
      /does not accept the tenant's token. Set another/,
    );
    await tenant.setCredential('github', { token: github.issueToken(), baseUrl: github.url });
    expect((await session.resume()).error).toMatch(
      /team\/late does not exist, or .* cannot see it/,
    );

    await github.create('team/late', { 'README.md': 'Here\n' });
    await session.resume();
    expect(await session.ask('$ cat README.md; git config user.name')).toBe('Here\nAnother');
  });

  it('takes a pull request from the real gh, which gets nothing of other repositories', async () => {
    await connectGitHub();
    const app = await github.create('team/app', { 'README.md': 'Private\n' });
    await github.create('team/other', { 'README.md': 'Not of this session\n' });
    const session = await tenant.start({ repos: [{ url: app.url }], gitIdentity: IDENTITY });

    const reply = await session.ask(
      '$ git switch -qc topic && git commit -q --allow-empty -m Topic && git push -qu origin topic > /dev/null',
      '$ gh pr create --title "A topic" --body "Why" 2>&1 | grep -v "^$"',
      '$ gh pr comment --body "A remark" > /dev/null',
      '$ gh pr list --json title --jq ".[].title"',
      '$ gh api repos/{owner}/{repo} --jq .full_name',
    );
    expect(reply).toContain(`${github.secureUrl}/team/app/pull/1\nA topic\nteam/app`);
    const made = [
      {
        repositoryId: GitHubGraph.idOf('team/app'),
        baseRefName: 'main',
        headRefName: 'topic',
        body: 'Why',
        comments: ['A remark'],
      },
    ];
    expect(github.graph.pullRequests).toMatchObject(made);

    const input = `repositoryId: "${GitHubGraph.idOf('team/other')}", baseRefName: "a", headRefName: "b", title: "c"`;
    for (const command of [
      'pr list --repo team/other',
      'api repos/team/other',
      'api repos/team/app/keys -f key=made-up',
      `api graphql -f query='{ viewer { repositories(first: 9) { nodes { name } } } }'`,
      `api graphql -f query='mutation { createPullRequest(input: {${input}}) { clientMutationId } }'`,
    ])
      expect(await session.ask(`$ gh ${command}`)).toMatch(
        /session's repositories: team\/app.*exit 1$/s,
      );
    expect(github.graph.pullRequests).toMatchObject(made);
    expect(github.authorized.filter((path) => /other|keys/.test(path))).toEqual([]);

    await tenant.setCredential('github', { token: 'made-up-and-wrong', baseUrl: github.secureUrl });
    expect(await session.ask('$ gh pr list')).toContain("does not accept the tenant's token");
  });
});
