import { AgentTools, When } from '@sessionboxer/contracts';
import { z } from 'zod';
import * as fields from '../shapes/fields.js';
import { resultOf } from '../shapes/pending.js';
import { findSession, titleOf } from '../shapes/session.js';
import { defineCrossSessionTool } from './tool.js';

export const sessionMessage = defineCrossSessionTool({
  name: 'session_message',
  description:
    "Sends a message to another session's agent, which is told that it is from you. Use " +
    'session_wait for the reply: you cannot send that session another until its turn has ended.',
  leastPolicy: AgentTools.ALL,
  input: z.strictObject({
    id: fields.sessionRef,
    text: fields.prompt,
    when: z
      .enum(['now', 'queue'])
      .default('now')
      .describe('"now" queues it if the session is busy, and is refused if that is stopped.'),
  }),
  output: z.object({
    sessionId: z.string(),
    title: z.string(),
    delivery: z.enum(['prompted', 'queued']),
  }),
  async run({ id, text, when }, context) {
    const target = await findSession(id, context);
    const value = { sessionId: target.id, text, when: when === 'now' ? When.NOW : When.QUEUE };
    const { queued } = resultOf(await context.attempt({ case: 'message', value }));
    return {
      sessionId: target.id,
      title: titleOf(target),
      delivery: queued ? 'queued' : 'prompted',
    } as const;
  },
  marker: ({ title }) => `sent a message to ${title}`,
});
