import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  ForkAbandonedSchema,
  HandoffBegunSchema,
  HandoffEndedSchema,
  HandoffReceivedSchema,
  Refusal,
  TurnCancelRequestedSchema,
  type TurnEnded,
  TurnOutcome,
} from '@sessionboxer/contracts';
import { isReplacing } from '../replacement/replacement-state.js';
import {
  asked,
  type SessionCommand,
  type SessionEvent,
  type SessionState,
  told,
} from '../session/session.js';
import { awaitsHandoff, type OutgoingHandoff } from './handoff-state.js';

const STOPPED = 'The origin was stopped.';

export function beginHandoff({ messageId, forkIds, dueAtMs }: OutgoingHandoff): SessionCommand {
  return asked((state) => {
    refuseUnlessIdle(state);
    const dueAt = timestampFromMs(dueAtMs);
    return [create(HandoffBegunSchema, { messageId, forkIds: [...forkIds], dueAt })];
  });
}

/** What the end of a hidden turn means for the forks that still wait for it. */
export function handoffTurnEnded(
  { outcome, error }: TurnEnded,
  { outgoing, box }: SessionState,
): SessionEvent[] {
  if (outcome === TurnOutcome.DONE) return ended(outgoing?.forkIds);
  const cancelled = box === 'up' ? 'Its turn in the origin was cancelled.' : STOPPED;
  return ended(outgoing?.forkIds, error ?? cancelled);
}

/** The hidden turn waits for the fork's snapshot, or for a box to wake, which may go down meanwhile. */
export const checkHandoff: SessionCommand = (state) =>
  state.turn || (['wanted', 'starting', 'up'].includes(state.box) && !isReplacing(state))
    ? []
    : ended(state.outgoing?.forkIds, state.error ?? STOPPED);

export function expireHandoff(nowMs: number): SessionCommand {
  return (state) =>
    state.outgoing && state.outgoing.dueAtMs <= nowMs
      ? giveUp(state, state.outgoing.forkIds, "The origin's agent did not finish it in time.")
      : [];
}

export const failHandoffOfDeleted: SessionCommand = ({ outgoing }) =>
  ended(outgoing?.forkIds, 'The origin was deleted.');

/** For a fork that will never start. */
export function withdrawFromHandoff(forkId: string): SessionCommand {
  return (state) =>
    state.outgoing?.forkIds.includes(forkId)
      ? giveUp(state, [forkId], 'The fork no longer needs it.')
      : [];
}

export function receiveHandoff(document: string): SessionCommand {
  if (document.trim() === '') return missHandoff("The origin's agent gave an empty reply.");
  return told((state) =>
    awaitsHandoff(state) ? [create(HandoffReceivedSchema, { document })] : [],
  );
}

export function missHandoff(cause: string): SessionCommand {
  const reason = `The handoff could not be written. ${cause}\nDelete this fork, and fork again. With "conversation": "new", the origin's agent is not needed.`;
  return told((state) => (awaitsHandoff(state) ? [create(ForkAbandonedSchema, { reason })] : []));
}

function giveUp(state: SessionState, forkIds: readonly string[], failure: string): SessionEvent[] {
  const { turn, outgoing } = state;
  const isWanted = outgoing?.forkIds.some((id) => !forkIds.includes(id));
  if (isWanted || !turn || turn.cancelling) return ended(forkIds, failure);
  const { messageId } = turn;
  return [...ended(forkIds, failure), create(TurnCancelRequestedSchema, { messageId })];
}

function ended(forkIds: readonly string[] | undefined, failure?: string): SessionEvent[] {
  return forkIds ? [create(HandoffEndedSchema, { forkIds: [...forkIds], failure })] : [];
}

function refuseUnlessIdle(state: SessionState): void {
  const other = 'or fork with "conversation": "new".';
  if (state.outgoing || state.turn?.hidden) {
    const message = `The origin is writing another handoff. Wait until it is idle, ${other}`;
    throw new Refusal('conflict', 'origin_busy', message);
  }
  if (state.turn) {
    const message = `A handoff needs the origin idle. Wait for the end of its turn, cancel that, ${other}`;
    throw new Refusal('conflict', 'origin_busy', message);
  }
  if ((state.box !== 'up' && !state.asleep) || isReplacing(state)) {
    const message = `A handoff needs the origin's box running. Resume it and wait until it is idle, ${other}`;
    throw new Refusal('conflict', 'origin_not_running', message);
  }
}
