import {
  type Caller,
  isRefusal,
  type TranscriptEntry,
  type TranscriptPage,
} from '@sessionboxer/contracts';
import { Wakeup } from '@sessionboxer/event-store';
import { onBehalfOf, type Services } from '@sessionboxer/service-kit';

const RECONNECT_MS = 250;
const LONGEST_OUTAGE_MS = 300_000;

type Watch = (after: number) => AsyncIterable<TranscriptPage>;

export function watchOf(
  { transcripts }: Services,
  caller: Caller,
  sessionId: string,
  signal: AbortSignal,
): Watch {
  const options = onBehalfOf(caller, { signal, waitMs: Infinity });
  return (after) => transcripts.watchTranscript({ sessionId, after }, options);
}

/**
 * Each entry after `after` once, in order and in batches, across restarts of the sessions service.
 * It throws if there is no first batch. After that, it ends when the session is deleted, when
 * `signal` aborts, or when an outage has lasted too long.
 */
export async function* followTranscript(
  watch: Watch,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<TranscriptEntry[]> {
  let hasBegun = false;
  let outageMs = 0;
  do {
    try {
      for await (const { entries } of watch(after)) {
        hasBegun = true;
        outageMs = 0;
        after = entries.at(-1)?.seq ?? after;
        yield entries;
      }
    } catch (error) {
      if (hasBegun && isRefusal(error, 'not_found')) return;
      if (!hasBegun || !isRefusal(error, 'unavailable')) throw error;
    }
    await new Wakeup().wait(RECONNECT_MS, signal);
    outageMs += RECONNECT_MS;
  } while (!signal.aborted && outageMs < LONGEST_OUTAGE_MS);
}
