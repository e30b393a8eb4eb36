import { describe, expect, it } from '@jest/globals';
import { gitSettings } from './git-settings.js';
import { checkRestCall } from './rest-rule.js';
import { apiPath, apiUrl, gitTarget, scopeOf } from './scope.js';

const repos = [
  'https://github.com/Team/App.git',
  'https://git.example.com/team/own/',
  'https://github.com.example.com/a/b',
].map((url) => ({ url }));
const scope = scopeOf(undefined, repos);

describe("the scope of a session's GitHub token", () => {
  it("is the session's repositories on the credential's server", () => {
    expect(scope).toEqual({ origin: 'https://github.com', repos: ['Team/App'] });
    expect(scopeOf('https://api.github.com', repos)).toEqual(scope);
    expect(scopeOf('https://git.example.com/api/v3', repos).repos).toEqual(['team/own']);
    expect(scopeOf('https://git.example.com:8443', repos)).toBeUndefined();
  });

  it('has git send them without TLS, and sends them on with it', () => {
    expect(gitSettings(undefined, scope).files.gitconfig).toContain(
      '[url "http://github.com/Team/App"]\ninsteadOf = "https://github.com/Team/App"',
    );
    expect(gitTarget(scope, new URL('http://github.com/team/app/git-receive-pack')).url.href).toBe(
      'https://github.com/team/app/git-receive-pack',
    );
  });

  it.each([
    'http://github.com/team/app-two.git/info/refs',
    'http://github.com/team/app.wiki.git/info/refs',
    'http://github.com/team/app/%2e%2e/other/info/refs',
    'http://github.com/team/app/settings',
    'http://github.com:8080/team/app/info/refs',
    'http://github.com@example.com/team/app/info/refs',
  ])('leaves out %s', (url) => {
    expect(gitTarget(scope, new URL(url))).toBeUndefined();
  });

  it.each([
    ['https://github.com', 'https://api.github.com/graphql', 'https://api.github.com/graphql'],
    ['https://a.ghe.com', 'https://a.ghe.com/api/v3/repos/a/b', 'https://api.a.ghe.com/repos/a/b'],
    [
      'https://git.example.com:8443',
      'https://git.example.com/api/graphql',
      'https://git.example.com:8443/api/graphql',
    ],
    [
      'https://git.example.com',
      'https://git.example.com/api/v3/repos/a/b',
      'https://git.example.com/api/v3/repos/a/b',
    ],
    ['https://git.example.com', 'https://api.github.com/graphql', undefined],
  ])("on %s sends gh's %s to %s", (origin, asked, sent) => {
    const path = apiPath({ origin, repos: [] }, new URL(asked));
    expect(path && apiUrl({ origin, repos: [] }, path).href).toBe(sent);
  });

  it.each([
    'GET /repos/team/app',
    'GET /repos/team/app/branches/a%2Fb',
    'GET /repos/team/app/actions/runs/1/logs',
    'POST /repos/team/app/pulls',
    'GET /repos/team/app/issues/1/comments',
    'PATCH /repos/team/app/issues/comments/1',
  ])('has the REST call %s', (call) => {
    expect(() => checkRestCall(scope, ...call.split(' '))).not.toThrow();
  });

  it.each([
    'GET /user/repos',
    'GET /repositories/1',
    'GET /repos/team/other',
    'GET /repos/team/app/hooks',
    'GET /repos/team/app/contents/..%2F..%2Fother',
    'GET /repos/team/app/contents/%252e%252e',
    'TRACE /repos/team/app/pulls',
    'DELETE /repos/team/app',
    'POST /repos/team/app/keys',
    'POST /repos/team/app/issues/1/sub_issues',
    'GET /repos/team/app/issues/1/timeline',
    'GET /repos/team/app/issues/1/%74imeline',
    'DELETE /repos/team/app/branches/main/protection',
    'POST /repos/team/app/actions/runners/registration-token',
  ])('lacks the REST call %s', (call) => {
    expect(() => checkRestCall(scope, ...call.split(' '))).toThrow('is refused');
  });
});
