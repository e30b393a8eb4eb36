import { Refused, Unreachable } from './errors.js';

const LONGEST_OUTAGE_MS = 120_000;
const PASSING_STATUSES = [429, 502, 503, 504];

/** Tries again while the server is away or busy. `attempt` must be safe to repeat. */
export async function patiently<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let waitedMs = 0; ;) {
    try {
      return await attempt();
    } catch (error) {
      signal?.throwIfAborted();
      const isRefused = error instanceof Refused;
      const willPass = isRefused
        ? PASSING_STATUSES.includes(error.status)
        : error instanceof Unreachable;
      if (!willPass || waitedMs >= LONGEST_OUTAGE_MS) throw error;
      const pauseMs = ((isRefused && error.retryAfterSeconds) || 1) * 1_000;
      await pause(pauseMs);
      waitedMs += pauseMs;
    }
  }
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
