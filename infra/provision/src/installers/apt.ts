import type { Setup } from '../setup.js';
import { run } from '../system/command.js';
import { findPrograms, isRoot } from '../system/programs.js';

const LOCK_WAIT_SECONDS = 300;

// Parts are set up side by side, but apt serves one caller at a time.
let queue: Promise<unknown> = Promise.resolve();

/** False where apt cannot be used: set-up never asks for a password to become root. */
export async function aptInstall(setup: Setup, ...packages: string[]): Promise<boolean> {
  const [program] = findPrograms(setup.env, 'apt-get');
  if (program === undefined || !isRoot()) return false;
  const env = { ...setup.env, DEBIAN_FRONTEND: 'noninteractive' };
  const options = ['--yes', '--no-remove', '--no-install-recommends'];
  const waitForLock = ['-o', `DPkg::Lock::Timeout=${LOCK_WAIT_SECONDS}`];

  const installed = queue.then(() =>
    setup.progress.step(`Installing ${packages.join(', ')} with apt`, async () => {
      // One broken source fails the update, though the others may well have the packages.
      await run({ program, args: ['update'], env }, setup).catch(() => undefined);
      setup.signal.throwIfAborted();
      // Not cut off by Ctrl-C, which would leave the system's packages half configured.
      await run({ program, args: ['install', ...options, ...waitForLock, ...packages], env });
    }),
  );
  queue = installed.catch(() => undefined);
  await installed;
  return true;
}
