import { setTimeout as delay } from 'node:timers/promises';
import { reasonOf, SetupError } from '../setup-error.js';

const POLL_MS = 100;

export interface Wait {
  readonly what: string;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

/** Repeats `attempt` until it stops rejecting. */
export async function waitFor<Result>(
  { what, timeoutMs, signal }: Wait,
  attempt: () => Promise<Result>,
): Promise<Result> {
  const deadlineMs = performance.now() + timeoutMs;
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadlineMs) {
        throw new SetupError(`Waited ${timeoutMs / 1000} s for ${what}: ${reasonOf(error)}`);
      }
    }
    await delay(POLL_MS);
  }
}
