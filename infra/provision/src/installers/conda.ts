import { join } from 'node:path';
import { cached, findCached } from '../cache.js';
import type { Setup } from '../setup.js';
import { run } from '../system/command.js';
import { findPrograms } from '../system/programs.js';

// Clients that share a package cache can trip over each other's downloads.
let queue: Promise<unknown> = Promise.resolve();

/** The `bin` directory that an earlier `condaInstall` of this package made. */
export function findCondaInstall({ cacheDir }: Setup, spec: string): string | undefined {
  const entry = findCached(cacheDir, cacheName(spec));
  return entry === undefined ? undefined : join(entry, 'env/bin');
}

/** Installs a conda-forge package into the cache, and gives its `bin` directory. */
export async function condaInstall(setup: Setup, spec: string): Promise<string | undefined> {
  if (findCondaClient(setup) !== undefined) {
    await cached(setup.cacheDir, cacheName(spec), (directory) =>
      setup.progress.step(`Installing ${spec} from conda-forge`, () =>
        createEnvironment(setup, join(directory, 'env'), spec),
      ),
    );
  }
  return findCondaInstall(setup, spec);
}

export function findCondaClient({ env }: Setup): string | undefined {
  return ['micromamba', 'mamba', 'conda'].flatMap((name) => findPrograms(env, name))[0];
}

export async function createEnvironment(setup: Setup, prefix: string, spec: string): Promise<void> {
  const program = findCondaClient(setup) ?? 'micromamba';
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec];
  const created = queue.then(() => run({ program, args, env: setup.env }, setup));
  queue = created.catch(() => undefined);
  await created;
}

function cacheName(spec: string): string {
  return `conda-${spec.replace('=', '-')}`;
}
