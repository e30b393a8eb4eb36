import { create, type MessageShape } from '@bufbuild/protobuf';
import { timestampFromMs, timestampMs } from '@bufbuild/protobuf/wkt';
import {
  AGENT_LIMITS,
  type AliveChild,
  PlaceReleasedSchema,
  type PlaceReserved,
  PlaceReservedSchema,
  Refusal,
  type Settings,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';

const HOUR_MS = 3_600_000;
const EVENTS = [PlaceReservedSchema, PlaceReleasedSchema];

type PlacesSchema = (typeof EVENTS)[number];
type PlacesCommand = Decide<Places, MessageShape<PlacesSchema>>;

export interface Place {
  readonly parentId: string;
  /** Unset for a new session. */
  readonly wokenId?: string;
}

/**
 * A tenant's places that are promised and not yet taken. Those that are taken are the alive
 * sessions themselves, which `sessions` is asked for, so no event that is late or lost can leak one.
 */
export interface Places {
  readonly reserved: readonly PlaceReserved[];
  /** When agents made their sessions of about the last hour. */
  readonly createdAtMs: readonly number[];
}

export const places: Aggregate<Places, PlacesSchema> = {
  kind: 'places',
  revision: 1,
  events: EVENTS,
  initial: { reserved: [], createdAtMs: [] },
  evolve(state, event) {
    if (event.$typeName === 'policy.v1.PlaceReserved')
      return { ...state, reserved: [...state.reserved, event] };
    const reserved = state.reserved.filter(({ actionId }) => actionId !== event.actionId);
    if (!event.createdAt) return { ...state, reserved };
    const atMs = timestampMs(event.createdAt);
    return { reserved, createdAtMs: [...withinHourOf(atMs, state), atMs] };
  },
};

export interface Census {
  /** Counted after the stream was locked, so that no place is between reserved and alive. */
  readonly alive: readonly Pick<AliveChild, 'sessionId' | 'parentId'>[];
  readonly settings: Pick<Settings, 'agentSessionCap' | 'agentSessionsPerHour'>;
  readonly nowMs: number;
}

export function reservePlace(actionId: string, place: Place, census: Census): PlacesCommand {
  return (state) => {
    const parents = new Map([
      ...census.alive.map(({ sessionId, parentId }) => [sessionId, parentId] as const),
      ...state.reserved.map((it) => [it.wokenId ?? it.actionId, it.parentId] as const),
    ]);
    const siblings = [...parents.values()].filter((id) => id === place.parentId).length;
    if (place.wokenId === undefined) refuseIfTooFast(state, census);
    if (!parents.has(place.wokenId ?? actionId)) refuseIfFull(siblings, parents.size, census);
    const why = `The agent held ${siblings} places, and the tenant's agents ${parents.size}.`;
    return [create(PlaceReservedSchema, { actionId, ...place, why })];
  };
}

export function releasePlace(actionId: string, why: string, createdAtMs?: number): PlacesCommand {
  return ({ reserved }) => {
    if (!reserved.some((it) => it.actionId === actionId)) return [];
    const createdAt = createdAtMs === undefined ? undefined : timestampFromMs(createdAtMs);
    return [create(PlaceReleasedSchema, { actionId, why, createdAt })];
  };
}

function refuseIfFull(siblings: number, all: number, { settings }: Census): void {
  if (siblings >= AGENT_LIMITS.children) {
    const message = `An agent may have ${AGENT_LIMITS.children} alive children, its forks and pending approvals included. Stop one (session_stop), or wait until a card is answered.`;
    throw new Refusal('conflict', 'too_many_children', message);
  }
  if (all >= settings.agentSessionCap) {
    const message = `The tenant allows ${settings.agentSessionCap} alive sessions made by agents, pending approvals included. Stop one of yours, or ask the user to raise agentSessionCap.`;
    throw new Refusal('conflict', 'agent_session_cap', message);
  }
}

function refuseIfTooFast(state: Places, { settings, nowMs }: Census): void {
  const promised = state.reserved.filter(({ wokenId }) => wokenId === undefined).length;
  if (withinHourOf(nowMs, state).length + promised < settings.agentSessionsPerHour) return;
  const message = `The tenant's agents may create ${settings.agentSessionsPerHour} sessions an hour. Use one that exists, try later, or ask the user to raise agentSessionsPerHour.`;
  throw new Refusal('conflict', 'too_many_sessions_created', message);
}

function withinHourOf(nowMs: number, { createdAtMs }: Places): number[] {
  return createdAtMs.filter((atMs) => atMs > nowMs - HOUR_MS);
}
