import { create } from '@bufbuild/protobuf';
import {
  type Actor,
  ActorKind,
  ActorSchema,
  AGENT_LIMITS,
  AgentCreate,
  agentIdOf,
  AgentTools,
  type Caller,
  covers,
  type Deed,
  present,
  Refusal,
  type Session,
  type Settings,
  tooNarrow,
} from '@sessionboxer/contracts';
import { askerOf } from '../decisions.js';
import type { Place } from '../places/places.js';

/** All that a deed is judged by. */
export interface Case {
  readonly caller: Caller;
  readonly deed: Deed;
  /** Unset for an agent outside any box. */
  readonly speaker?: Session;
  /** The session that `targetOf` names. */
  readonly target?: Session;
  readonly settings: Settings;
}

export interface Verdict {
  /** As whom, and at which hop, the deed is done. */
  readonly doer: Caller;
  readonly needs: AgentTools;
  readonly asksPerson: boolean;
  readonly place?: Place;
}

export function targetOf({ kind }: Deed): string | undefined {
  if (kind.case === 'schedule') {
    const task = kind.value.plan?.task?.kind;
    return task?.case === 'message' ? task.value.sessionId : undefined;
  }
  return kind.case === 'create' || kind.case === 'fork' ? undefined : kind.value?.sessionId;
}

/** Throws the refusal. Whether there is a place for the deed is not decided here. */
export function judge(facts: Case): Verdict {
  const { caller, deed, speaker, target } = facts;
  if (speaker?.halted) {
    const message =
      'A person has stopped this session and its tree. It acts on no session until a person resumes it.';
    throw new Refusal('conflict', 'session_halted', message);
  }
  const needs = concernsOnlyItself(facts) ? AgentTools.SESSION : AgentTools.ALL;
  const policy = speaker?.profile?.agentTools ?? AgentTools.ALL;
  if (!covers(policy, needs)) {
    const message = `${tooNarrow(policy, 'acting on other sessions', needs)} Keep to this session and its own forks, or ask the user to change that setting.`;
    throw new Refusal('forbidden', 'tool_not_allowed', message);
  }
  if (
    target &&
    target.id === speaker?.id &&
    deed.kind.case !== 'schedule' &&
    !isScheduled(caller)
  ) {
    const message =
      'A session cannot message, wait for or stop itself. To give yourself a later turn, use queue_add.';
    throw new Refusal('invalid', 'target_is_self', message);
  }
  if (deed.kind.case === 'stop' && parentOf(target) !== askerOf(caller)) {
    const message =
      'An agent stops only the sessions that it created. Ask the user to stop this one.';
    throw new Refusal('forbidden', 'not_own_child', message);
  }
  const asksPerson = needsApproval(facts);
  return {
    doer: { ...caller, actor: authorOf(facts), hop: hopOf(facts) },
    needs,
    asksPerson,
    place: asksPerson ? { parentId: askerOf(caller) } : placeFor(facts),
  };
}

function concernsOnlyItself({ deed, speaker, target }: Case): boolean {
  if (deed.kind.case === 'fork') return true;
  if (!speaker || !target) return false;
  const isOwnFork = parentOf(target) === speaker.id && target.profile?.forkedFrom !== undefined;
  return target.id === speaker.id || (isOwnFork && ['wait', 'stop'].includes(deed.kind.case ?? ''));
}

/** A schedule's hop was fixed when it was made. */
function hopOf({ caller, deed, speaker, target }: Case): number {
  if (isScheduled(caller)) return caller.hop;
  const own = speaker?.hop ?? 0;
  const promptsAnother =
    !['wait', 'stop'].includes(deed.kind.case ?? '') && (!target || target.id !== speaker?.id);
  if (!promptsAnother) return own;
  if (own < AGENT_LIMITS.hops) return own + 1;
  const message = `Agents may prompt one another ${AGENT_LIMITS.hops} hops deep, and this would be hop ${own + 1}. Put what you have to say in your reply, and let a person take it from there.`;
  throw new Refusal('forbidden', 'too_many_hops', message);
}

/** A schedule's runs were approved with it. A key's holder could answer a card, so it gets none. */
function needsApproval({ caller, deed, speaker, target, settings }: Case): boolean {
  if (!speaker || isScheduled(caller)) return false;
  if (deed.kind.case === 'fork') return settings.agentFork === AgentCreate.ASK;
  const createsSessions = deed.kind.case === 'create' || (deed.kind.case === 'schedule' && !target);
  return createsSessions && speaker.profile?.agentCreate !== AgentCreate.ALLOW;
}

function placeFor({ caller, deed: { kind }, target }: Case): Place | undefined {
  if (kind.case === 'create' || kind.case === 'fork') return { parentId: askerOf(caller) };
  const parentId = parentOf(target);
  // Also for one that is alive now: it may have stopped by the time that the message arrives.
  const mayWake = kind.case === 'message' && kind.value.wake;
  return mayWake && parentId !== undefined
    ? { parentId, wokenId: kind.value.sessionId }
    : undefined;
}

/** To other sessions, an agent is known by its session's title. */
function authorOf({ caller: { actor }, speaker }: Case): Actor | undefined {
  if (actor?.kind !== ActorKind.SELF) return actor;
  const { title } = present(speaker?.profile, 'profile');
  return create(ActorSchema, { kind: ActorKind.SESSION, name: title, sessionId: actor.sessionId });
}

function isScheduled({ actor }: Caller): boolean {
  return actor?.kind === ActorKind.SCHEDULE;
}

function parentOf(session: Session | undefined): string | undefined {
  return agentIdOf(session?.profile?.createdBy);
}
