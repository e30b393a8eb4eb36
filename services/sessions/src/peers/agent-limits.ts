// The limits on agents that depend on a session's queue, and so are decided with it.
import { create } from '@bufbuild/protobuf';
import {
  type Actor,
  ActorKind,
  AGENT_LIMITS,
  agentIdOf,
  MessageDroppedSchema,
  type Prompt,
  QueuePausedSchema,
  Refusal,
} from '@sessionboxer/contracts';
import { resumeSession } from '../lifecycle/lifecycle.js';
import { isHeld, nextToPlay } from '../queue/queue.js';
import { asked, type SessionCommand } from '../session/session.js';

export function checkAgentMessage({ author }: Prompt, sessionId: string): SessionCommand {
  return asked(({ queue, sway }) => {
    const waiting = queue.map(({ prompt }) => prompt);
    const sender = senderOf(author, sessionId);
    const inFlight = [
      sway.answering,
      ...waiting.filter((it) => !it.opening).map((it) => it.author),
    ];
    if (sender !== undefined && inFlight.some((it) => senderOf(it, sessionId) === sender)) {
      const message =
        'The last message from this sender to that session is still queued or running. Wait for it to end (session_wait), then send the next.';
      throw new Refusal('conflict', 'message_in_flight', message);
    }
    const byAgents = waiting.filter((it) => agentIdOf(it.author) !== undefined);
    if (agentIdOf(author) !== undefined && byAgents.length >= AGENT_LIMITS.queuedMessages) {
      const message = `The queue holds ${AGENT_LIMITS.queuedMessages} messages from agents already. Let some of them play first.`;
      throw new Refusal('conflict', 'queue_full', message);
    }
    return [];
  });
}

/** A run takes the place of the last one's message that a pause holds, or no later run would play. */
export function dropHeldRun({ author }: Prompt): SessionCommand {
  return (state) =>
    state.queue
      .filter((queued) => author?.scheduleId !== undefined && isHeld(state, queued))
      .filter(({ prompt }) => prompt.author?.scheduleId === author?.scheduleId)
      .map(({ prompt }) => create(MessageDroppedSchema, { messageId: prompt.id }));
}

export function wakeBy(actor: Actor | undefined): SessionCommand {
  return (state) => {
    if (!state.sway.halted || agentIdOf(actor) === undefined) return resumeSession(state);
    const message = 'A person has stopped that session and its tree. Only a person can resume it.';
    throw new Refusal('conflict', 'session_halted', message);
  };
}

export const pauseRunaway: SessionCommand = (state) => {
  const isOverdue = state.sway.selfQueuedTurns >= AGENT_LIMITS.selfQueuedTurns && !state.turn;
  return isOverdue && nextToPlay(state)?.author?.kind === ActorKind.SELF
    ? [create(QueuePausedSchema, { forPerson: true })]
    : [];
};

/** Who may have one message in flight. An agent's schedule for another session counts as that agent. */
function senderOf(author: Actor | undefined, targetId: string): string | undefined {
  const agentId = author?.kind === ActorKind.SELF ? undefined : agentIdOf(author);
  return agentId === undefined || agentId === targetId ? author?.scheduleId : agentId;
}
