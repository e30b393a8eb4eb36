import { globSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { aptInstall } from '../installers/apt.js';
import { condaInstall } from '../installers/conda.js';
import type { Setup } from '../setup.js';
import type { Source } from '../sources.js';
import { findPrograms, firstWithVersion, isRoot } from '../system/programs.js';

export const LEAST_MAJOR = 15;
const CONDA_MAJOR = 18;

// Packagers keep the server's programs off the PATH, so that versions can sit side by side.
const USUAL_DIRECTORIES = [
  '/usr/lib/postgresql/*/bin',
  '/usr/pgsql-*/bin',
  '/opt/homebrew/opt/postgresql*/bin',
  '/usr/local/opt/postgresql*/bin',
  '/Applications/Postgres.app/Contents/Versions/*/bin',
];

/** The ways to a directory with `postgres` and `initdb`, of exactly `major` if that is given. */
export function postgresPrograms(setup: Setup, major?: number): Source<string>[] {
  const installed = async (): Promise<string | undefined> => {
    const newestFirst = globSync(USUAL_DIRECTORIES).sort().reverse();
    const program = await firstWithVersion(
      findPrograms(setup.env, 'postgres', newestFirst),
      (it) => (major === undefined ? it.major >= LEAST_MAJOR : it.major === major),
    );
    return program === undefined ? undefined : dirname(realpathSync(program));
  };
  const debianPackage = major === undefined ? 'postgresql' : `postgresql-${major}`;
  return [
    installed,
    // Under root the server runs as another user, who cannot read root's cache.
    isRoot()
      ? async () => ((await aptInstall(setup, debianPackage)) ? installed() : undefined)
      : () => condaInstall(setup, `postgresql=${major ?? CONDA_MAJOR}`),
  ];
}
