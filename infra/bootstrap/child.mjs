import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { clearInterval, setInterval } from 'node:timers';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const REMINDER_MS = 20_000;
const KEPT_OUTPUT_CHARS = 20_000;

/** Shown without a stack. */
export class Failure extends Error {
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

export class Interrupted extends Failure {}

/** Announces slow work, and shows that it is still alive. */
export async function step(title, work) {
  console.log(`${title}...`);
  const startedMs = Date.now();
  const reminder = setInterval(() => {
    console.log(`  ... ${title}: ${Math.round((Date.now() - startedMs) / 1000)} s so far`);
  }, REMINDER_MS);
  try {
    return await work();
  } finally {
    clearInterval(reminder);
  }
}

/** Shows the program's output only if it fails. */
export async function runQuietly(program, args, options = {}) {
  // In a group of its own, so that a signal sent to us alone can be passed to its children too.
  const child = spawn(program, args, {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => (output = (output + text).slice(-KEPT_OUTPUT_CHARS)));
  }
  const { exitCode, forwarded } = await ended(child, (signal) => process.kill(-child.pid, signal));
  if (forwarded) throw new Interrupted(`Stopped by ${forwarded}.`, exitCodeFor(forwarded));
  if (exitCode !== 0) throw new Failure(`${output}\n\`${program} ${args.join(' ')}\` failed.`);
}

/** Runs the program in our place: it gets our streams and signals, and gives the exit code. */
export async function handOver(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: 'inherit' });
  return (await ended(child, (signal) => child.kill(signal))).exitCode;
}

async function ended(child, send) {
  let forwarded;
  const forward = (signal) => {
    forwarded = signal;
    try {
      send(signal);
    } catch {
      // It has just ended by itself.
    }
  };
  for (const signal of STOP_SIGNALS) process.on(signal, forward);
  try {
    const exitCode = await new Promise((resolve, reject) => {
      child.once('error', ({ code }) =>
        reject(new Failure(`Cannot run ${child.spawnfile}: ${code}`)),
      );
      child.once('close', (code, signal) => resolve(code ?? exitCodeFor(signal)));
    });
    return { exitCode, forwarded };
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, forward);
  }
}

function exitCodeFor(signal) {
  return 128 + constants.signals[signal];
}
