import { once } from 'node:events';

export class Interrupted extends Error {
  override readonly name = 'Interrupted';
}

/**
 * Aborts when the process is asked to stop. Repeats change nothing: one Ctrl-C arrives several
 * times, from the terminal and from each parent that forwards it.
 */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => controller.abort(new Interrupted(`Stopped by ${name}.`)));
  }
  // A closed terminal or pipe must not cut the clean-up short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  return controller.signal;
}

/** Rejects with the signal's reason. */
export async function aborted(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
}
