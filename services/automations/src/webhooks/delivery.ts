import { create, type MessageShape } from '@bufbuild/protobuf';
import { timestampFromMs, timestampMs } from '@bufbuild/protobuf/wkt';
import {
  AttemptBegunSchema,
  type AttemptEnded,
  AttemptEndedSchema,
  type Delivery,
  DeliveryAttemptSchema,
  DeliveryEndedSchema,
  DeliveryForgottenSchema,
  DeliveryState,
  DeliveryWantedSchema,
  present,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';

/** After each attempt. There is one attempt more than there are pauses. */
const PAUSES_SECONDS = [5, 60, 300, 1_800, 7_200, 18_000, 36_000];
const KEPT_MS = 7 * 24 * 3_600_000;
export const ATTEMPT_MS = 10_000;

const EVENTS = [
  DeliveryWantedSchema,
  AttemptBegunSchema,
  AttemptEndedSchema,
  DeliveryEndedSchema,
  DeliveryForgottenSchema,
];

export type DeliverySchema = (typeof EVENTS)[number];
export type DeliveryCommand = Decide<Delivery | undefined, MessageShape<DeliverySchema>>;
export type Answer = Pick<AttemptEnded, 'status' | 'error'>;

export const delivery: Aggregate<Delivery | undefined, DeliverySchema> = {
  kind: 'delivery',
  revision: 1,
  events: EVENTS,
  initial: undefined,
  evolve(state, event) {
    if (event.$typeName === 'automations.v1.DeliveryWanted') return event.delivery;
    if (!state || event.$typeName === 'automations.v1.DeliveryForgotten') return undefined;
    if (event.$typeName === 'automations.v1.DeliveryEnded')
      return { ...state, state: event.state, dueAt: event.forgetAt };
    if (event.$typeName === 'automations.v1.AttemptBegun') {
      const attempts = [...state.attempts, create(DeliveryAttemptSchema, { at: event.at })];
      return { ...state, attempts, dueAt: event.retryAt };
    }
    const { status, error } = event;
    const last = present(state.attempts.at(-1), 'attempt');
    return { ...state, attempts: state.attempts.with(-1, { ...last, status, error }) };
  },
};

export const forget: DeliveryCommand = (state) => (state ? [create(DeliveryForgottenSchema)] : []);

/** What is due: an attempt, giving up after a last one that was cut off, or leaving the log. */
export function passDeadline(nowMs: number): DeliveryCommand {
  return (state) => {
    if (!state?.dueAt || timestampMs(state.dueAt) > nowMs) return [];
    if (state.state !== DeliveryState.PENDING) return forget(state);
    if (state.attempts.length > PAUSES_SECONDS.length) return end(DeliveryState.FAILED, nowMs);
    const pauseMs = (PAUSES_SECONDS[state.attempts.length] ?? 0) * 1_000;
    const retryAt = timestampFromMs(nowMs + ATTEMPT_MS + pauseMs);
    return [create(AttemptBegunSchema, { at: timestampFromMs(nowMs), retryAt })];
  };
}

export function endAttempt({ status, error }: Answer, nowMs: number): DeliveryCommand {
  return (state) => {
    if (state?.state !== DeliveryState.PENDING) return [];
    const ended = create(AttemptEndedSchema, { status, error });
    if (status !== undefined && status >= 200 && status < 300)
      return [ended, ...end(DeliveryState.DELIVERED, nowMs)];
    const isLast = state.attempts.length > PAUSES_SECONDS.length;
    return isLast ? [ended, ...end(DeliveryState.FAILED, nowMs)] : [ended];
  };
}

function end(state: DeliveryState, nowMs: number): ReturnType<DeliveryCommand> {
  return [create(DeliveryEndedSchema, { state, forgetAt: timestampFromMs(nowMs + KEPT_MS) })];
}
