import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { dropEarlierKeys, keptSecrets, replaceMasterKey } from './secrets.js';

describe("a home's secrets", () => {
  let home: string;
  beforeEach(() => {
    home = mkdtempSync(join(tmpdir(), 'home-'));
  });
  afterEach(() => rmSync(home, { recursive: true }));

  it('stay the same, in a file that only the owner can read', () => {
    expect(keptSecrets(home)).toEqual(keptSecrets(home));
    expect(statSync(join(home, 'secrets.json')).mode & 0o777).toBe(0o600);
  });

  it('keep every earlier master key, through rotations that were cut off, until one is finished', () => {
    const first = keptSecrets(home);
    replaceMasterKey(home);
    const second = keptSecrets(home).SESSIONBOXER_MASTER_KEY;
    replaceMasterKey(home);
    const third = keptSecrets(home);
    dropEarlierKeys(home);

    expect(third.SESSIONBOXER_EARLIER_MASTER_KEYS).toBe(
      `${second},${first.SESSIONBOXER_MASTER_KEY}`,
    );
    expect(keptSecrets(home)).toEqual({
      ...first,
      SESSIONBOXER_MASTER_KEY: third.SESSIONBOXER_MASTER_KEY,
    });
  });

  it('are never replaced when their file is damaged', () => {
    writeFileSync(join(home, 'secrets.json'), '{"half');
    expect(() => keptSecrets(home)).toThrow('is damaged');
    expect(readFileSync(join(home, 'secrets.json'), 'utf8')).toBe('{"half');
  });
});
