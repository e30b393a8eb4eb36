import { Conversation, type ForkOrigin } from '@sessionboxer/contracts';
import { z } from 'zod';
import { Words } from './words.js';

export const conversations = new Words(
  [
    ['continue', Conversation.CONTINUE],
    ['new', Conversation.NEW],
    ['handoff', Conversation.HANDOFF],
  ],
  'Conversation',
);

export const forkOriginView = z
  .object({ sessionId: z.string(), snapshotId: z.string(), conversation: conversations.word })
  .meta({ id: 'ForkOrigin' })
  .nullable();

export function presentForkOrigin(origin: ForkOrigin | undefined): z.output<typeof forkOriginView> {
  if (!origin) return null;
  const { sessionId, snapshotId, conversation } = origin;
  return { sessionId, snapshotId, conversation: conversations.of(conversation) };
}
