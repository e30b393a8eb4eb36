import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Environment } from '../directories.js';
import { run } from './command.js';

const VERSION_TIMEOUT_MS = 30_000;

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Every program of that name: on the PATH, and then in `otherDirectories`. */
export function findPrograms(
  env: Environment,
  name: string,
  otherDirectories: readonly string[] = [],
): string[] {
  return [...(env.PATH ?? '').split(delimiter).filter(Boolean), ...otherDirectories]
    .map((directory) => resolve(directory, name))
    .filter(isExecutable);
}

/** The first program whose `--version` is accepted. One that does not run is passed over. */
export async function firstWithVersion(
  programs: readonly string[],
  accepts: (version: Version) => boolean,
): Promise<string | undefined> {
  for (const program of programs) {
    const version = await run({ program, args: ['--version'] }, { timeoutMs: VERSION_TIMEOUT_MS })
      .then(parseVersion)
      .catch(() => undefined);
    if (version && accepts(version)) return program;
  }
  return undefined;
}

export interface Version {
  readonly major: number;
  readonly minor: number;
}

export function parseVersion(text: string): Version | undefined {
  const [, major, minor = '0'] = /[\s=v](\d+)(?:\.(\d+))?/.exec(text) ?? [];
  return major === undefined ? undefined : { major: Number(major), minor: Number(minor) };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
