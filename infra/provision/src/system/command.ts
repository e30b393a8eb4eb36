import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import type { Environment } from '../directories.js';
import { SetupError } from '../setup-error.js';
import { sendSignal } from './process-table.js';

const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const KILL_AFTER_MS = 10_000;
const KEPT_OUTPUT_CHARS = 16 * 1024 * 1024;
const SHOWN_LINES = 15;

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly env?: Environment;
  readonly cwd?: string;
  readonly user?: { readonly uid: number; readonly gid: number };
  /** Open files that the program gets as its descriptors 3 and up. */
  readonly descriptors?: readonly number[];
}

export interface Limits {
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
}

/** Runs a program quietly to its end, and gives its standard output. */
export async function run(command: Command, limits: Limits = {}): Promise<string> {
  const { program, args, env, cwd, user, descriptors = [] } = command;
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = limits;
  signal?.throwIfAborted();
  // In a group of its own, so that we can end its children too.
  const child = spawn(program, args, {
    ...user,
    env,
    cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', ...descriptors],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text: string) => {
      output[name] = (output[name] + text).slice(-KEPT_OUTPUT_CHARS);
    });
  }

  const timeout = AbortSignal.timeout(timeoutMs);
  const cutOff = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
  let killTimer: NodeJS.Timeout | undefined;
  const end = (): void => {
    const { pid } = child;
    if (pid === undefined) return;
    sendSignal(-pid, 'SIGTERM');
    killTimer = setTimeout(() => sendSignal(-pid, 'SIGKILL'), KILL_AFTER_MS);
  };
  cutOff.addEventListener('abort', end);
  const failure = await new Promise<string | undefined>((resolve) => {
    child.once('error', (error) => resolve(error.message));
    child.once('close', (code, endedBy) =>
      resolve(code === 0 ? undefined : (endedBy ?? `exit code ${String(code)}`)),
    );
  });
  cutOff.removeEventListener('abort', end);
  clearTimeout(killTimer);

  if (failure === undefined) return output.stdout;
  signal?.throwIfAborted();
  const cause = timeout.aborted ? `not done after ${timeoutMs / 1000} s` : failure;
  const title = [basename(program), ...args.slice(0, 1)].join(' ');
  const shown = lastLines(`${output.stdout}\n${output.stderr}`);
  throw new SetupError(`\`${title}\` failed (${cause}).\n${shown}`.trimEnd());
}

export function lastLines(text: string): string {
  return text
    .split('\n')
    .filter((line) => line.trim())
    .slice(-SHOWN_LINES)
    .map((line) => `  ${line}`)
    .join('\n');
}
