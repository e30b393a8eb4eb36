import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { archiveEnd, archiveFile } from '../images/archive.js';

const NATIVE = new URL('../../native/', import.meta.url);

export const STATE_DIRECTORY = '/state';

export interface Program {
  /** Starts the program in the helper, compiling it there if this source is new to the host. */
  readonly command: string[];
  readonly source: Buffer;
}

export async function readProgram(): Promise<Program> {
  const names = (await readdir(NATIVE)).toSorted();
  const files = await Promise.all(
    names.map(async (name) => archiveFile(name, await readFile(new URL(name, NATIVE)))),
  );
  const source = Buffer.concat([...files, archiveEnd()]);
  const path = `${STATE_DIRECTORY}/layers-${createHash('sha256').update(source).digest('hex').slice(0, 16)}`;
  const script = await readFile(new URL('start.sh', NATIVE), 'utf8');
  return { command: ['sh', '-c', script, 'start', path, String(source.length)], source };
}
