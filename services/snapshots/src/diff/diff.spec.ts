import { describe, expect, it } from '@jest/globals';
import { patchBetween } from './patch.js';
import { WorkspaceFilter } from './workspace-filter.js';

describe('the workspace without ignored files', () => {
  const gitignores = {
    '/workspace/app': 'node_modules/\r\n*.log\r\n/build\r\n',
    '/workspace/app/logs': '!kept.log\n',
    '/workspace/app/node_modules': '!*\n',
  };
  const filter = new WorkspaceFilter(async (directory) => gitignores[directory] ?? '');

  it.each([
    ['/workspace/app/main.ts', false, true],
    ['/workspace/app/src/build', true, true],
    ['/workspace/app/logs/kept.log', false, true],
    ['/workspace/app/node_modules', false, true],
    ['/workspace/app/UPPER.LOG', false, true],
    ['/workspace/app/...', false, true],
    ['/workspace/other/debug.log', false, true],
    ['/workspace/app/node_modules', true, false],
    ['/workspace/app/node_modules/left/index.js', false, false],
    ['/workspace/app/logs/debug.log', false, false],
    ['/workspace/app/build/out', false, false],
    ['/workspace/app/.git/index', false, false],
    ['/workspace/.sessionboxer/session.json', false, false],
    ['/workspace-other/file', false, false],
  ])('has %s (directory: %s): %s', async (path, isDirectory, shown) => {
    expect(await filter.shows(path, isDirectory)).toBe(shown);
  });
});

describe('a patch', () => {
  it('is in the unified format', () => {
    expect(patchBetween('/f', Buffer.from('a\nb\n'), Buffer.from('a\nc\n')).result.value).toBe(
      '--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n',
    );
  });

  it('starts from nothing for a new file', () => {
    expect(patchBetween('/f', 'absent', Buffer.from('a\n')).result.value).toMatch(
      /^--- \/dev\/null\n[^]*\n\+a\n$/,
    );
  });

  it.each([[Buffer.of(0)], [Buffer.of(0xff)], ['too large'], ['not a file']])(
    'gives way to a reason for %j',
    (content) => {
      expect(patchBetween('/f', Buffer.from('a'), content).result.case).toBe('reason');
    },
  );

  it('is refused for a path that neither side has', () => {
    expect(() => patchBetween('/f', 'absent', 'absent')).toThrow('Neither snapshot');
  });
});
