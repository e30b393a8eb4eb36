import { randomUUID } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { v5 as uuidV5 } from 'uuid';
import {
  type Actor,
  ActorKind,
  ActorSchema,
  type Caller,
  CallerSchema,
} from './gen/common/v1/common_pb.js';
import { present } from './refusal.js';

export const SYSTEM_ACTOR: Actor = create(ActorSchema, {
  kind: ActorKind.SYSTEM,
  name: 'Sessionboxer',
});

/** The caller of a request that no other request led to. */
export function newCaller(tenantId: string, actor: Actor = SYSTEM_ACTOR): Caller {
  const requestId = randomUUID();
  return create(CallerSchema, { tenantId, actor, requestId, correlationId: requestId });
}

/** The caller of a further command within a request, as safe to repeat as the request itself. */
export function callerOfStep(caller: Caller, step: string): Caller {
  return { ...caller, requestId: uuidV5(step, caller.requestId) };
}

/** The session whose agent is calling. */
export function speakerOf({ actor }: Caller): string {
  return present(actor?.sessionId, 'speaking session');
}

/**
 * Tells agents apart: a session's by that session, also in its schedules, and one outside any box
 * by its key's user. Unset for people and their schedules.
 */
export function agentIdOf(actor: Actor | undefined): string | undefined {
  return actor?.kind === ActorKind.SESSION ? (actor.sessionId ?? actor.userId) : actor?.sessionId;
}

/** An author who is no person, as the chat and the agent are told. */
export function describeAuthor({ kind, name, sessionId }: Actor): string {
  if (kind === ActorKind.SCHEDULE) {
    const maker = sessionId === undefined ? '' : `, made by the Agent of Session ${sessionId}`;
    return `the schedule '${name}'${maker}`;
  }
  return sessionId === undefined ? `${name}, outside any box` : `Session ${name} (its Agent)`;
}
