import type { ChildProcess } from 'node:child_process';

export type Exit =
  | { kind: 'exited'; code: number }
  | { kind: 'killed'; signal: NodeJS.Signals }
  | { kind: 'unstarted'; reason: string };

export function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ kind: 'unstarted', reason: error.message }));
    child.on('exit', (code, signal) =>
      resolve(signal ? { kind: 'killed', signal } : { kind: 'exited', code: code ?? 0 }),
    );
  });
}

/** Completes a sentence whose subject is the program. */
export function describeExit(exit: Exit): string {
  switch (exit.kind) {
    case 'exited':
      return `exited with code ${exit.code}`;
    case 'killed':
      return `was killed by ${exit.signal}`;
    case 'unstarted':
      return `could not be started (${exit.reason})`;
  }
}

/** The child must have been spawned `detached`, which makes it the leader of a process group. */
export function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  try {
    process.kill(-child.pid, signal);
  } catch {
    // Nothing is left of the group that is ours to end.
  }
}
