import { type ChatMessage, MessageState, present, type Prompt } from '@sessionboxer/contracts';
import { z } from 'zod';
import { authorView, presentAuthor } from '../shapes/author.js';
import { presentTurnUsage, turnUsageView } from '../shapes/usage.js';
import { Words } from '../shapes/words.js';

const states = new Words([
  ['queued', MessageState.QUEUED],
  ['running', MessageState.RUNNING],
  ['done', MessageState.DONE],
  ['cancelled', MessageState.CANCELLED],
  ['failed', MessageState.FAILED],
]);

const attachmentView = z
  .object({ id: z.string(), name: z.string(), mediaType: z.string(), sizeBytes: z.uint32() })
  .meta({ id: 'Attachment' });

export const promptView = z.object({
  id: z.string(),
  text: z.string(),
  author: authorView,
  attachments: z.array(attachmentView),
});

export const messageView = promptView
  .extend({
    state: states.word,
    reply: z.string().nullable().describe("The agent's text so far. Null until the turn starts."),
    replyTruncated: z.boolean().describe('If true, the transcript holds the rest of the reply.'),
    error: z.string().nullable(),
    usage: turnUsageView.nullable().describe('Null until its turn has ended.'),
  })
  .meta({ id: 'Message' });

export type MessageView = z.output<typeof messageView>;

export function presentPrompt(prompt: Prompt): z.output<typeof promptView> {
  const attachments = prompt.attachments.map((attachment) => attachmentView.parse(attachment));
  return { id: prompt.id, text: prompt.text, author: presentAuthor(prompt.author), attachments };
}

export function presentMessage(message: ChatMessage): MessageView {
  return {
    ...presentPrompt(present(message.prompt, 'prompt')),
    state: states.of(message.state),
    reply: message.reply ?? null,
    replyTruncated: message.replyTruncated,
    error: message.error ?? null,
    usage: presentTurnUsage(message.usage),
  };
}
