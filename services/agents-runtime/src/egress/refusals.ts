import { create } from '@bufbuild/protobuf';
import { timestampFromMs, timestampMs } from '@bufbuild/protobuf/wkt';
import { type EgressRefused, EgressRefusedSchema, present } from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';
import type { RefusedPlace } from '@sessionboxer/service-kit';

export const KEPT_REFUSALS = 100;
/** A box chooses the names, so without a bound it could fill the chat and the database. */
export const REFUSALS_PER_HOUR = 20;
const HOUR_MS = 3_600_000;

/** The latest, oldest first. */
export type Refusals = readonly EgressRefused[];
export type RefusalCommand = Decide<Refusals, EgressRefused>;

export const refusals: Aggregate<Refusals, typeof EgressRefusedSchema> = {
  kind: 'egress',
  revision: 1,
  events: [EgressRefusedSchema],
  initial: [],
  evolve: (state, event) => [...state, event].slice(-KEPT_REFUSALS),
};

export function noteRefusal(
  { place: { host, port }, reason, message }: RefusedPlace,
  nowMs: number,
): RefusalCommand {
  return (state) => {
    const isKnown = state.some(
      (it) => it.host === host && it.port === port && it.reason === reason,
    );
    if (isKnown || isSpent(state, nowMs)) return [];
    return [
      create(EgressRefusedSchema, { host, port, reason, message, at: timestampFromMs(nowMs) }),
    ];
  };
}

/** `state` includes the refusal. */
export function markerFor(refusal: EgressRefused, state: Refusals): string {
  const more = isSpent(state, timeOf(refusal))
    ? ` That makes ${REFUSALS_PER_HOUR} refused places within an hour, and no more than that are shown.`
    : '';
  return `refused a connection: ${refusal.message}${more}`;
}

function isSpent(state: Refusals, nowMs: number): boolean {
  return state.filter((it) => timeOf(it) > nowMs - HOUR_MS).length >= REFUSALS_PER_HOUR;
}

function timeOf({ at }: EgressRefused): number {
  return timestampMs(present(at, 'time'));
}
