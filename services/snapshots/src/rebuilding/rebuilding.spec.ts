import { Readable } from 'node:stream';
import { describe, expect, it } from '@jest/globals';
import { Header } from 'tar';
import { checkedExport } from './checked-export.js';
import { importChanges } from './import-changes.js';

const BLOCK = 512;

function archiveOf(...paths: string[]): Buffer {
  const archive = Buffer.alloc((paths.length + 2) * BLOCK);
  for (const [index, path] of paths.entries())
    new Header({ path, type: 'File', size: 0, mode: 0o644 }).encode(archive, index * BLOCK);
  return archive;
}

async function passed(archive: Buffer): Promise<Buffer> {
  const chunks = Readable.from([archive.subarray(0, 700), archive.subarray(700)]);
  return Buffer.concat(await Array.fromAsync(checkedExport(chunks)));
}

describe("a box's export", () => {
  it('is passed on unchanged', async () => {
    const archive = archiveOf('etc/hosts', 'workspace/a.wh.b');

    expect(await passed(archive)).toEqual(archive);
  });

  it('is refused if it ends between two files', async () => {
    await expect(passed(archiveOf('a', 'b', 'c').subarray(0, 2 * BLOCK))).rejects.toThrow(
      'broke off',
    );
  });

  it.each(['.wh.x', 'workspace/.wh.x'])('is refused if it has %s', async (path) => {
    await expect(passed(archiveOf('a', path))).rejects.toThrow(`No image can hold /${path}`);
  });
});

describe("a rebuilt image's config", () => {
  const defaults = { user: 'agent', entrypoint: ['/bin/init', '--'], command: [] };

  it('is quoted so that Docker expands nothing in it', () => {
    const config = { Env: ['PS1=$USER "a=b" \\w'], WorkingDir: '/my work', Labels: { a: 'b\nc' } };

    expect(importChanges(config, defaults)).toEqual([
      'USER "agent"',
      'WORKDIR "/my work"',
      'ENTRYPOINT ["/bin/init","--"]',
      String.raw`ENV "PS1"="\$USER \"a=b\" \\w"`,
      'LABEL "a"="b c"',
    ]);
  });

  it('is refused if a variable cannot be kept', () => {
    expect(() => importChanges({ Env: ['KEY=a\nb'] }, defaults)).toThrow('KEY has a line break');
  });
});
