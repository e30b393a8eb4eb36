import { create } from '@bufbuild/protobuf';
import { timestampFromMs, timestampMs } from '@bufbuild/protobuf/wkt';
import {
  EgressReason,
  type EgressRefused,
  EgressRefusedSchema,
  present,
  Refusal,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';
import { formatHostPort, type HostPort } from '@sessionboxer/service-kit';

export const KEPT_REFUSALS = 100;
/** A box chooses the names, so without a bound it could fill the chat and the database. */
export const REFUSALS_PER_HOUR = 20;
const HOUR_MS = 3_600_000;
const MAX_NAME_LENGTH = 253;

const EXPLANATIONS = {
  [EgressReason.NOT_ALLOWED]:
    "is not on the tenant's allow-list. To allow it, add it to allowedHosts with PATCH /v1/settings.",
  [EgressReason.NOT_PUBLIC]:
    'is not a public address. The operator can list it in SESSIONBOXER_ALLOW_PRIVATE.',
  [EgressReason.CONTROL_PLANE]: 'is Sessionboxer itself, which no box may reach.',
} as const;

export class RefusedPlace extends Refusal {
  readonly place: HostPort;

  constructor(
    { host, port }: HostPort,
    readonly reason: keyof typeof EXPLANATIONS,
  ) {
    // A person reads the name in the chat, where it must not pass for words of ours.
    const place = { host: host.slice(0, MAX_NAME_LENGTH).replace(/[^\w.:-]/g, '?'), port };
    super('forbidden', 'egress_refused', `${formatHostPort(place)} ${EXPLANATIONS[reason]}`);
    this.place = place;
  }

  /** A slip of quoting makes a program take a token for a host, in lower case. */
  without(secrets: readonly string[]): RefusedPlace {
    const { host, port } = this.place;
    const isSecret = secrets.some((it) => host.toLowerCase().includes(it.toLowerCase()));
    return isSecret ? new RefusedPlace({ host: 'a-secret.invalid', port }, this.reason) : this;
  }
}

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
