import { createHmac } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { type OutputTail, OutputTailSchema } from '@sessionboxer/contracts';
import type { Secrets } from '@sessionboxer/service-kit';
import type { Tail } from './mask-records.js';

const FINGERPRINT_BYTES = 12;

/** A tail is the beginning of a known value, so an event can point to it and hold none of it. */
export function storedTail({ spelling, ...place }: Tail, key: string): OutputTail {
  return create(OutputTailSchema, { ...place, fingerprint: fingerprintOf(spelling, key) });
}

export function restoredTails(
  stored: readonly OutputTail[],
  secrets: Secrets,
  key: string,
): Tail[] {
  return stored.flatMap(({ fingerprint, channel, length, overhang, shown }) => {
    const spelling = secrets.spellings.find((it) => fingerprintOf(it, key).equals(fingerprint));
    return spelling ? [{ spelling, channel, length, overhang, shown }] : [];
  });
}

/** Keyed, or whoever reads the events could try guesses against it. */
function fingerprintOf(spelling: Buffer, key: string): Buffer {
  return createHmac('sha256', key).update(spelling).digest().subarray(0, FINGERPRINT_BYTES);
}
