import { createHash } from 'node:crypto';
import { existsSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasCode } from './setup-error.js';

/** A short name for exactly these contents. */
export function contentHash(...parts: readonly (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return hash.digest('hex').slice(0, 12);
}

export function findCached(cacheDir: string, name: string): string | undefined {
  const link = join(cacheDir, name);
  return existsSync(link) ? realpathSync(link) : undefined;
}

/**
 * The directory of that name, which `fill` makes if it is missing. It is filled in its final place,
 * since a conda environment cannot be moved, and published by a link: so no run sees half of one,
 * and two runs at once need no lock.
 */
export async function cached(
  cacheDir: string,
  name: string,
  fill: (directory: string) => Promise<unknown>,
): Promise<string> {
  const found = findCached(cacheDir, name);
  if (found !== undefined) return found;

  const link = join(cacheDir, name);
  await mkdir(cacheDir, { recursive: true });
  const directory = await mkdtemp(`${link}.`);
  try {
    await chmod(directory, 0o755);
    await fill(directory);
    // A link whose directory was deleted is in the way.
    if (!existsSync(link)) rmSync(link, { force: true });
    symlinkSync(basename(directory), link);
  } catch (error) {
    await rm(directory, { recursive: true, force: true });
    const anotherRunWon = hasCode(error, 'EEXIST') && existsSync(link);
    if (!anotherRunWon) throw error;
  }
  return realpathSync(link);
}
