import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type Environment, REPOSITORY } from '../directories.js';
import type { Setup } from '../setup.js';
import { SetupError } from '../setup-error.js';
import { aborted } from '../system/interrupt.js';
import { readIfPresent } from '../system/private-file.js';
import { saveRecord } from '../system/process-records.js';
import {
  findProcess,
  listProcesses,
  type ProcessEntry,
  stopProcess,
} from '../system/process-table.js';
import { Descendants } from './descendants.js';
import { failuresIn } from './failures.js';
import { type Tally, tallyOf } from './tally.js';

const WATCH_INTERVAL_MS = 1_000;
const WIND_DOWN_CHECKS = 3;
const STOP_TIMEOUT_MS = 20_000;

export interface JestOutcome {
  readonly tally: Tally;
  readonly failures: readonly string[];
  /** Those that outlived Jest. They have been stopped. */
  readonly strayProcesses: readonly string[];
}

export async function runJest(
  setup: Setup,
  name: string,
  args: readonly string[],
  env: Environment,
): Promise<JestOutcome> {
  const reportFile = join(setup.stateDir, `${name}.json`);
  const program = join(REPOSITORY, 'node_modules/jest/bin/jest.js');
  const nodeOptions = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];
  // A handle that a test leaves open must not hang the run. What it leaves running is found below.
  const options = [
    '--runInBand',
    '--forceExit',
    '--passWithNoTests',
    '--json',
    `--outputFile=${reportFile}`,
  ];
  const jest = spawn(process.execPath, [...nodeOptions, program, ...options, ...args], {
    cwd: REPOSITORY,
    env,
    detached: true,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  const exited = once(jest, 'exit');
  const root = jest.pid === undefined ? undefined : findProcess(jest.pid);
  if (!root) throw new SetupError('Jest did not start.');
  saveRecord(setup.stateDir, {
    ...root,
    name,
    order: Number.MAX_SAFE_INTEGER,
    stopSignal: 'SIGTERM',
    stopTimeoutMs: STOP_TIMEOUT_MS,
  });

  const descendants = new Descendants(root);
  const running = (): ProcessEntry[] => descendants.update(listProcesses());
  const watch = setInterval(running, WATCH_INTERVAL_MS);
  try {
    await Promise.race([exited, aborted(setup.signal)]);
    for (let check = 0; check < WIND_DOWN_CHECKS && running().length > 0; check++) {
      await delay(WATCH_INTERVAL_MS);
    }
    const report = readIfPresent(reportFile);
    return {
      tally: tallyOf(report, jest.exitCode === 0),
      failures: failuresIn(report),
      strayProcesses: running().map(({ name, pid }) => `${name} (${pid})`),
    };
  } finally {
    clearInterval(watch);
    await Promise.all(running().map((it) => stopProcess(it, 'SIGTERM', STOP_TIMEOUT_MS)));
  }
}
