import { create } from '@bufbuild/protobuf';
import { ChatMessageSchema, MessageState, type Queue } from '@sessionboxer/contracts';
import { z } from 'zod';
import { messageView, presentMessage } from '../messages/message.view.js';
import { presentTime, timeView } from '../shapes/time.js';

export const queueView = z
  .object({
    items: z.array(messageView),
    paused: z.boolean(),
    resumesAt: timeView
      .optional()
      .describe('When it plays on by itself, if a usage limit has paused it.'),
  })
  .meta({ id: 'Queue' });

export type QueueView = z.output<typeof queueView>;

export function presentQueue({ prompts, paused, resumesAt }: Queue): QueueView {
  const items = prompts.map((prompt) =>
    presentMessage(create(ChatMessageSchema, { prompt, state: MessageState.QUEUED })),
  );
  return { items, paused, resumesAt: resumesAt && presentTime(resumesAt) };
}
