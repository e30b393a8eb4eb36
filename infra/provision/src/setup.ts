import { mkdirSync } from 'node:fs';
import { cacheDirectory, type Environment } from './directories.js';
import { Progress } from './progress.js';
import { reasonOf, SetupError } from './setup-error.js';
import { stopSignal } from './system/interrupt.js';
import { lockDirectory } from './system/lock.js';
import { stopRecordedProcesses } from './system/process-records.js';

/** One run of set-up, on a state directory that it alone holds. */
export interface Setup {
  readonly stateDir: string;
  readonly cacheDir: string;
  /** The state directory goes when the run ends, so nothing outside it may be kept either. */
  readonly disposable: boolean;
  readonly env: Environment;
  readonly progress: Progress;
  /** Aborts at Ctrl-C, with an `Interrupted`, or with what was given to `fail`. */
  readonly signal: AbortSignal;
  /** Whatever starts something registers here how to stop it. */
  readonly undo: AsyncDisposableStack;
  readonly fail: (error: unknown) => void;
}

export type SetupOptions = Pick<Setup, 'stateDir' | 'disposable' | 'env'>;

/** However `work` ends, all that it started is then stopped, in reverse order. */
export async function runWithSetup<Result>(
  options: SetupOptions,
  work: (setup: Setup) => Promise<Result>,
): Promise<Result> {
  const failure = new AbortController();
  const fail = (error: unknown): void => failure.abort(error);
  const signal = AbortSignal.any([stopSignal(), failure.signal]);
  const progress = new Progress();
  await using undo = new AsyncDisposableStack();

  // A crash in this process would otherwise leave the servers running.
  process.on('uncaughtException', fail);
  undo.defer(() => void process.off('uncaughtException', fail));

  makeStateDirectory(options.stateDir);
  undo.defer(lockDirectory(options.stateDir));
  await stopRecordedProcesses(options.stateDir, progress);

  const cacheDir = cacheDirectory(options.env);
  return await work({ ...options, cacheDir, progress, signal, undo, fail });
}

function makeStateDirectory(path: string): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new SetupError(
      `Cannot keep state in ${path} (${reasonOf(error)}). ` +
        'Set SESSIONBOXER_HOME to a directory that you can write to.',
    );
  }
}
