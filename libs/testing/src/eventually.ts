import { setTimeout as delay } from 'node:timers/promises';

const RETRY_MS = 50;

/** Repeats an assertion until it holds. When time is up, fails with its last complaint. */
export async function eventually<T>(
  assertion: () => T | Promise<T>,
  timeoutMs = 60_000,
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await delay(RETRY_MS);
    }
  }
}
