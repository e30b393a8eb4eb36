import { join } from 'node:path';
import { cached } from '../cache.js';
import type { Setup } from '../setup.js';
import { SetupError } from '../setup-error.js';
import { run } from '../system/command.js';
import { findPrograms } from '../system/programs.js';

const REQUIREMENT = 'schemathesis~=4.32';

/** Gives the folder to put on PYTHONPATH. */
export async function provideSchemathesis(setup: Setup): Promise<string> {
  const [program] = findPrograms(setup.env, 'python3');
  if (program === undefined) throw new SetupError('Install Python 3.10 or later, with pip.');
  const entry = await cached(setup.cacheDir, 'schemathesis-4', async (directory) => {
    const args = [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--target',
      join(directory, 'lib'),
      REQUIREMENT,
    ];
    await setup.progress.step('Installing Schemathesis with pip', () =>
      run({ program, args, env: setup.env }, setup),
    );
  });
  return join(entry, 'lib');
}
