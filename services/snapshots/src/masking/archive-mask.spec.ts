import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { Secrets } from '@sessionboxer/service-kit';
import * as fc from 'fast-check';
import { ArchiveMask } from './archive-mask.js';

const TOKEN = 'made-up-Zq81LmVx0Rt5Hy7K';
const STARS = '*'.repeat(TOKEN.length);
const LONG = 'd'.repeat(120);

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'archive-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

function archiveOf(files: Record<string, string | { link: string }>, format = 'pax'): Buffer {
  const cwd = mkdtempSync(join(folder, 'in-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    if (typeof content === 'string') writeFileSync(join(cwd, path), content);
    else symlinkSync(content.link, join(cwd, path));
  }
  return execFileSync('tar', ['-c', `--format=${format}`, ...Object.keys(files)], { cwd });
}

async function masked(archive: Buffer, chunkBytes = 700) {
  async function* chunks() {
    for (let at = 0; at < archive.length; at += chunkBytes)
      yield archive.subarray(at, at + chunkBytes);
  }
  const mask = new ArchiveMask(new Secrets([TOKEN]));
  return {
    bytes: Buffer.concat(await Array.fromAsync(mask.pass(chunks()))),
    warnings: mask.warnings,
  };
}

describe('an archive', () => {
  it('changes only where a file holds a secret, however it is cut into chunks', async () => {
    const archive = archiveOf({
      whole: TOKEN,
      empty: '',
      [`${LONG}/many`]: `${'x'.repeat(500)}${TOKEN}`.repeat(9),
      // Apart from the header between them, these two would make one.
      head: TOKEN.slice(0, 10).padStart(512),
      tail: TOKEN.slice(10),
    });
    const wanted = Buffer.from(archive.toString('latin1').replaceAll(TOKEN, STARS), 'latin1');

    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 1, max: 3_000 }), async (chunkBytes) => {
        const { bytes, warnings } = await masked(archive, chunkBytes);
        expect(bytes.equals(wanted)).toBe(true);
        expect(warnings.map((it) => it.split(' ')[0])).toEqual(['/whole', `/${LONG}/many`]);
      }),
    );
  });

  it.each(['pax', 'gnu'])(
    'in the %s format has its link targets masked, and still unpacks',
    async (format) => {
      const far = 'x'.repeat(85);
      const { bytes, warnings } = await masked(
        archiveOf({ short: { link: TOKEN }, long: { link: far + TOKEN }, note: 'kept' }, format),
      );
      execFileSync('tar', ['-x'], { cwd: folder, input: bytes });

      expect(bytes.includes('made-up')).toBe(false);
      expect(['short', 'long'].map((name) => readlinkSync(join(folder, name)))).toEqual([
        STARS,
        far + STARS,
      ]);
      expect(readFileSync(join(folder, 'note'), 'utf8')).toBe('kept');
      expect(warnings).toHaveLength(2);
    },
  );

  it.each([
    ['pax', `a/${TOKEN}.txt`],
    ['pax', `${LONG}/${TOKEN}`],
    ['gnu', `${LONG}/${TOKEN}`],
    ['ustar', `${TOKEN}/${'f'.repeat(90)}`],
  ])('in the %s format is refused for the name %s', async (format, path) => {
    await expect(masked(archiveOf({ [path]: '' }, format))).rejects.toThrow(
      `The name of /${path.replace(TOKEN, STARS)} holds a secret`,
    );
  });

  it('may remove a file whose name holds a secret', async () => {
    const archive = archiveOf({ [`a/.wh.${TOKEN}`]: '' });

    expect((await masked(archive)).bytes.equals(archive)).toBe(true);
  });

  it('names ten files, and says that there are more', async () => {
    const files = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`f${n}`, TOKEN]));

    expect((await masked(archiveOf(files))).warnings.slice(9)).toEqual([
      expect.stringContaining('/f9'),
      expect.stringContaining('More files'),
    ]);
  });

  it('is refused if it breaks off', async () => {
    const archive = archiveOf({ note: 'x'.repeat(5_000) }, 'ustar');

    await expect(masked(archive.subarray(0, 2_048))).rejects.toThrow('broke off');
  });
});
