import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { cached, contentHash } from './cache.js';

describe('a cache entry', () => {
  let cacheDir: string;
  beforeEach(() => {
    cacheDir = mkdtempSync(join(tmpdir(), 'cache-'));
  });
  afterEach(() => rmSync(cacheDir, { recursive: true }));

  const entryWith = (text: string) =>
    cached(cacheDir, 'part', (directory) => writeFile(join(directory, 'file'), text));
  const contentOf = (entry: string) => readFileSync(join(entry, 'file'), 'utf8');

  it('is made once', async () => {
    await entryWith('first');
    expect(contentOf(await entryWith('second'))).toBe('first');
  });

  it('leaves nothing if it could not be made', async () => {
    const failing = cached(cacheDir, 'part', () => Promise.reject(new Error('No network.')));
    await expect(failing).rejects.toThrow('No network.');
    expect(readdirSync(cacheDir)).toEqual([]);
  });

  it('is the same for runs that make it at once', async () => {
    const entries = await Promise.all(['a', 'b', 'c', 'd'].map(entryWith));
    expect(new Set(entries).size).toBe(1);
    expect(readdirSync(cacheDir)).toHaveLength(2);
  });

  it('is made again after its directory was deleted', async () => {
    rmSync(await entryWith('first'), { recursive: true });
    expect(contentOf(await entryWith('second'))).toBe('second');
  });
});

describe('a content hash', () => {
  it('changes when bytes move from one part to the next', async () => {
    await fc.assert(
      fc.property(fc.string(), fc.string({ minLength: 1 }), fc.string(), (left, moved, right) => {
        expect(contentHash(left + moved, right)).not.toBe(contentHash(left, moved + right));
      }),
      { seed: 1 },
    );
  });
});
