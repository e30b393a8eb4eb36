import { create, type MessageInitShape } from '@bufbuild/protobuf';
import {
  briefDigestOf,
  type Caller,
  callerOfStep,
  type CreateSessionRequest,
  type Prompt,
  PromptSchema,
  Refusal,
  SnapshotReason,
  SnapshotWantedSchema,
  SYSTEM_ACTOR,
  TurnCancelRequestedSchema,
  TurnClosedSchema,
  type TurnEnded,
  TurnOutcome,
  TurnRequestedSchema,
  When,
} from '@sessionboxer/contracts';
import { handoffTurnEnded } from '../handoff/handoff.js';
import { HANDOFF_REQUEST, notesOf } from '../handoff/wording.js';
import { cancelQuestions } from '../questions/questions.js';
import { checkedText, enqueue, nextToPlay, pauseQueue, pauseUntil } from '../queue/queue.js';
import { isReplacing } from '../replacement/replacement-state.js';
import {
  asked,
  type SessionCommand,
  type SessionEvent,
  type SessionState,
  told,
} from '../session/session.js';
import { dropAutoQa, wantAutoQa } from '../verification/auto-qa.js';

const FORK_NOTE =
  'This session is a fork. The conversation so far took place in the session that it was forked ' +
  'from, which carries on without you. Your files are a copy of its files at that point.';

export function promptBy({ requestId, actor, hop }: Caller, text: string, field: string): Prompt {
  return create(PromptSchema, {
    id: requestId,
    text: checkedText(text, field),
    author: actor,
    hop,
  });
}

/** The prompt that comes with a new session or fork. */
export function openingBy(caller: Caller, text: string): Prompt {
  return { ...promptBy(callerOfStep(caller, 'prompt'), text, 'prompt'), opening: true };
}

/** A paused queue holds what waits behind a turn, and not what is sent when no turn is going on. */
export function sendMessage(prompt: Prompt, when: When): SessionCommand {
  return asked((state) => {
    if (when === When.QUEUE) return enqueue(prompt, { skipsPause: false, first: false })(state);
    if (!isReplacing(state) && !state.asleep) refuseUnlessAlive(state);
    if (when === When.INTERRUPT) {
      return [
        ...requestCancel(state),
        ...dropAutoQa(state),
        ...enqueue(prompt, { skipsPause: true, first: true })(state),
      ];
    }
    // Nobody has asked for an Auto QA turn, so a message does not count as sent behind one.
    const skipsPause = state.autoQa.turnOf === 'auto_qa' || (state.turn?.cancelling ?? true);
    return enqueue(prompt, { skipsPause, first: false })(state);
  });
}

export function firstMessage(
  caller: Caller,
  { prompt, stopAfter }: CreateSessionRequest,
): SessionCommand {
  if (prompt === undefined) return () => [];
  return sendMessage({ ...openingBy(caller, prompt), thenStop: stopAfter }, When.NOW);
}

export function startNextTurn(afterEntry: number): SessionCommand {
  return (state) => {
    const isFree = state.box === 'up' && !state.turn && state.holds.length === 0;
    if (!isFree || isReplacing(state)) return [];
    const { outgoing, incoming, unawareOfFork } = state;
    const notes = [...(unawareOfFork ? [FORK_NOTE] : []), ...(incoming ? notesOf(incoming) : [])];
    const request = (turn: MessageInitShape<typeof TurnRequestedSchema>): SessionEvent[] => [
      { ...create(TurnRequestedSchema, turn), notes, afterEntry },
    ];
    if (outgoing) {
      const prompt = { id: outgoing.messageId, text: HANDOFF_REQUEST, author: SYSTEM_ACTOR };
      return request({ prompt, handoff: true });
    }
    // It belongs to the turn before it, so a paused queue does not hold it.
    const { prompt = nextToPlay(state), verifiedMessageId } = state.autoQa.due ?? {};
    return prompt ? request({ prompt, verifiedMessageId }) : [];
  };
}

export function withBriefDigest(
  vaultStamp: string | undefined,
  command: SessionCommand,
): SessionCommand {
  if (!vaultStamp) return command;
  return (state) =>
    command(state).map((event) =>
      event.$typeName === 'sessions.v1.TurnRequested' && state.profile
        ? { ...event, briefDigest: briefDigestOf(vaultStamp, state.profile, state.snapshots.count) }
        : event,
    );
}

export const requestCancel: SessionCommand = ({ turn }) =>
  turn && !turn.cancelling
    ? [create(TurnCancelRequestedSchema, { messageId: turn.messageId })]
    : [];

/** Between two turns there is no turn to end, but what is about to play is held all the same. */
export const cancelTurn: SessionCommand = asked((state) =>
  state.turn || state.resumesAtMs || state.autoQa.due || nextToPlay(state)
    ? [...requestCancel(state), ...dropAutoQa(state), ...pauseQueue(state)]
    : [],
);

/** The ids are for what may follow the turn. */
export function turnEnded(ended: TurnEnded, snapshotId: string, autoQaId: string): SessionCommand {
  return told((state, { autoSnapshot }) => {
    const { messageId, outcome, error, reachedAgent } = ended;
    if (state.turn?.messageId !== messageId) return [];
    const handoff = state.turn.hidden;
    const events: SessionEvent[] = [
      ...cancelQuestions(state),
      create(TurnClosedSchema, {
        end: { messageId, outcome, error, usage: state.turnUsage },
        reachedAgent,
        handoff,
        autoQa: state.autoQa.turnOf === 'auto_qa',
      }),
    ];
    // However it ends, it leaves the origin's queue and snapshots alone.
    if (handoff) return [...events, ...handoffTurnEnded(ended, state)];
    // Whoever cancelled has already said what is to become of the queue.
    if (outcome !== TurnOutcome.DONE && !state.turn.cancelling)
      events.push(...pauseUntil(ended.limitResetsAt)(state));
    // Only a turn that went down with its host ends while the box is being replaced.
    if (autoSnapshot && reachedAgent && !isReplacing(state)) {
      const snapshot = { id: snapshotId, reason: SnapshotReason.TURN, wantedBy: SYSTEM_ACTOR };
      events.push(create(SnapshotWantedSchema, { snapshot }));
    }
    return [...events, ...wantAutoQa(ended, autoQaId)(state)];
  });
}

function refuseUnlessAlive({ box, error = '' }: SessionState): void {
  if (box === 'stopping' || box === 'stopped') {
    const message = 'The session is stopped. Resume it first, or send with "when": "queue".';
    throw new Refusal('conflict', 'session_stopped', message);
  }
  if (box === 'failed' || box === 'abandoned') {
    throw new Refusal('conflict', 'session_in_error', `The session is in error. ${error}`);
  }
}
