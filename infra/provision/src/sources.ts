import type { Setup } from './setup.js';
import { reasonOf, SetupError } from './setup-error.js';

/** One way to get a part. It gives `undefined` where this machine does not offer that way. */
export type Source<Part> = () => Promise<Part | undefined> | Part | undefined;

export interface Wanted<Part> {
  readonly name: string;
  readonly sources: readonly Source<Part>[];
  /** What the user should install or set if no source gives the part. */
  readonly advice: string;
}

/** A source that fails, such as a download, leaves the later ones their chance. */
export async function firstAvailable<Part>(
  { signal, progress }: Pick<Setup, 'signal' | 'progress'>,
  { name, sources, advice }: Wanted<Part>,
): Promise<Part> {
  const failures: string[] = [];
  for (const source of sources) {
    signal.throwIfAborted();
    try {
      const part = await source();
      if (part !== undefined) return part;
    } catch (error) {
      signal.throwIfAborted();
      failures.push(reasonOf(error));
      progress.say(`One way to get ${name} failed: ${reasonOf(error).split('\n', 1).join('')}`);
    }
  }
  throw new SetupError([...failures, `Could not get ${name}. ${advice}`].join('\n\n'));
}
