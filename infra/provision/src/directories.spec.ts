import { describe, expect, it } from '@jest/globals';
import { cacheDirectory, homeDirectory } from './directories.js';

const linux = { platform: 'linux', home: '/home/user' } as const;
const mac = { platform: 'darwin', home: '/Users/user' } as const;

describe('the home and the cache', () => {
  it("follow the system's convention", () => {
    expect(homeDirectory({}, linux)).toBe('/home/user/.local/share/sessionboxer');
    expect(cacheDirectory({}, linux)).toBe('/home/user/.cache/sessionboxer');
    expect(homeDirectory({}, mac)).toBe('/Users/user/Library/Application Support/sessionboxer');
    expect(cacheDirectory({}, mac)).toBe('/Users/user/Library/Caches/sessionboxer');
  });

  it('follow an XDG variable only if it is an absolute path', () => {
    expect(homeDirectory({ XDG_DATA_HOME: '/data' }, mac)).toBe('/data/sessionboxer');
    expect(cacheDirectory({ XDG_CACHE_HOME: 'here' }, linux)).toBe(cacheDirectory({}, linux));
  });

  it('take a relative SESSIONBOXER_HOME from where the user ran npm', () => {
    expect(homeDirectory({ SESSIONBOXER_HOME: 'try', INIT_CWD: '/play' }, linux)).toBe('/play/try');
  });

  it('ignore a blank SESSIONBOXER_HOME', () => {
    expect(homeDirectory({ SESSIONBOXER_HOME: ' ' }, linux)).toBe(homeDirectory({}, linux));
  });
});
