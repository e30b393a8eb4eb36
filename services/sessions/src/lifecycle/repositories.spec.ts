import { describe, expect, it } from '@jest/globals';
import { checkedRepositories } from './repositories.js';

const check = (...repos) => checkedRepositories(repos.map((repo) => ({ name: '', ...repo })));
const url = 'https://git.example.com/team/app.git';

describe('repositories', () => {
  it.each([
    url,
    'https://git.example.com/team/app',
    'https://git.example.com/team/app.git/',
    'https://git.example.com/team/app/.git',
    ' HTTP://git.example.com:8080/app\n',
  ])('get their folder from the URL %j', (given) => {
    expect(check({ url: given })[0].name).toBe('app');
  });

  it.each(['main', 'feature/x', 'v1.2.3', 'a'.repeat(40)])('may name the ref %s', (ref) => {
    expect(check({ url, ref })[0].ref).toBe(ref);
  });

  it.each([
    ['url', { url: 'git@git.example.com:team/app.git' }],
    ['url', { url: 'file:///etc' }],
    ['url', { url: '--upload-pack=sh' }],
    ['url', { url: 'https://user:token@git.example.com/app.git' }],
    ['ref', { url, ref: '--orphan' }],
    ['ref', { url, ref: 'a b' }],
    ['ref', { url, ref: '' }],
    ['name', { url, name: '..' }],
    ['name', { url, name: 'a/b' }],
    ['name', { url, name: '.sessionboxer' }],
    ['name', { url: 'https://git.example.com/' }],
  ])('are refused with the field %s for %j', (field, repo) => {
    expect(() => check(repo)).toThrow(expect.objectContaining({ field: `repos.0.${field}` }));
  });

  it('cannot share a folder', () => {
    expect(() => check({ url }, { url: 'https://git.example.com/other/app' })).toThrow(
      'repos.1.name',
    );
  });
});
