import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../setup-error.js';
import { readIfPresent, writePrivate } from './private-file.js';
import { findProcess, isRunning } from './process-table.js';

/**
 * Each contender leaves its claim and then looks for others, so two can never both win, and the
 * claim of one that died is simply ignored. Returns the function that releases the lock.
 */
export function lockDirectory(directory: string): () => void {
  const claim = join(directory, 'lock', String(process.pid));
  const release = (): void => rmSync(claim, { force: true });
  writePrivate(claim, findProcess(process.pid)?.started ?? '');

  const rival = lockHolders(directory).find((pid) => pid !== process.pid);
  if (rival === undefined) return release;
  release();
  throw new SetupError(
    `Sessionboxer is already running on ${directory}, as process ${rival}. ` +
      'Stop that one first, or give this one its own SESSIONBOXER_HOME and SESSIONBOXER_PORT.',
  );
}

export function lockHolders(directory: string): number[] {
  const claims = join(directory, 'lock');
  if (!existsSync(claims)) return [];
  return readdirSync(claims)
    .filter((name) => /^\d+$/.test(name))
    .map((name) => ({ pid: Number(name), started: readIfPresent(join(claims, name)) ?? '' }))
    .filter(isRunning)
    .map(({ pid }) => pid);
}
