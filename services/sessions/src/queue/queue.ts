import { create } from '@bufbuild/protobuf';
import type { Timestamp } from '@bufbuild/protobuf/wkt';
import {
  type ChangeQueuedRequest,
  LIMITS,
  MessageDroppedSchema,
  MessageEditedSchema,
  MessageMovedSchema,
  MessageQueuedSchema,
  type Prompt,
  QueuePausedSchema,
  QueueResumedSchema,
  Refusal,
} from '@sessionboxer/contracts';
import {
  asked,
  type SessionCommand,
  type SessionEvent,
  type SessionState,
} from '../session/session.js';

export function enqueue(
  prompt: Prompt,
  place: { skipsPause: boolean; first: boolean },
): SessionCommand {
  return ({ queue }) => {
    if (queue.length >= LIMITS.queuedMessages) {
      const message = `The queue holds ${LIMITS.queuedMessages} messages already. Let some play, or drop some.`;
      throw new Refusal('conflict', 'queue_full', message);
    }
    return [create(MessageQueuedSchema, { prompt, ...place })];
  };
}

export function changeQueued({ messageId, text, position }: ChangeQueuedRequest): SessionCommand {
  return asked((state) => {
    const prompt = queuedPrompt(state, messageId);
    const events: SessionEvent[] = [];
    if (text !== undefined) {
      events.push(
        create(MessageEditedSchema, { prompt: { ...prompt, text: checkedText(text, 'text') } }),
      );
    }
    if (position !== undefined) events.push(create(MessageMovedSchema, { messageId, position }));
    return events;
  });
}

export function dropQueued(messageId: string): SessionCommand {
  return asked((state) => [
    create(MessageDroppedSchema, { messageId: queuedPrompt(state, messageId).id }),
  ]);
}

/**
 * Pausing a paused queue also holds the messages that were let past the earlier pause, and makes a
 * pause last that would have ended by itself.
 */
export const pauseQueue: SessionCommand = asked(({ paused, resumesAtMs, queue }) =>
  paused && !resumesAtMs && !queue.some((queued) => queued.skipsPause)
    ? []
    : [create(QueuePausedSchema)],
);

/** A usage limit holds the queue until it resets, and lifts no pause that had another cause. */
export function pauseUntil(resumesAt: Timestamp | undefined): SessionCommand {
  return (state) =>
    !resumesAt || (state.paused && !state.resumesAtMs)
      ? pauseQueue(state)
      : [create(QueuePausedSchema, { resumesAt })];
}

export function resumeIfDue(nowMs: number): SessionCommand {
  return ({ resumesAtMs = Infinity }) => (resumesAtMs <= nowMs ? [create(QueueResumedSchema)] : []);
}

export const resumeQueue: SessionCommand = asked(({ paused }) =>
  paused ? [create(QueueResumedSchema, { byPerson: true })] : [],
);

export function nextToPlay(state: SessionState): Prompt | undefined {
  return state.queue.find((queued) => !isHeld(state, queued))?.prompt;
}

export function isHeld({ paused }: SessionState, queued: { skipsPause: boolean }): boolean {
  return paused && !queued.skipsPause;
}

export function checkedText(text: string, field: string): string {
  if (text.trim() === '' || text.length > LIMITS.messageLength) {
    throw Refusal.invalidField(
      field,
      `give 1 to ${LIMITS.messageLength} characters, not only spaces.`,
    );
  }
  return text;
}

function queuedPrompt({ queue }: SessionState, messageId: string): Prompt {
  const queued = queue.find(({ prompt }) => prompt.id === messageId);
  if (queued) return queued.prompt;
  const message =
    'That message is not in the queue. Its turn may have started: cancel that instead.';
  throw new Refusal('not_found', 'message_not_queued', message);
}
