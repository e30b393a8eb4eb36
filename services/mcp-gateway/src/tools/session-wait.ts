import { AgentTools, present } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { sessionRef, timeout } from '../shapes/fields.js';
import { findSession, status, statusOf, titleOf } from '../shapes/session.js';
import { defineCrossSessionTool } from './tool.js';

const REPLY_LENGTH = 20_000;

export const sessionWait = defineCrossSessionTool({
  name: 'session_wait',
  description:
    'Waits for a session, and returns as soon as it is done. If you have sent it a message or its ' +
    'first prompt, that means your latest one, and `lastReply` is the reply to it. While ' +
    '`still_running` is true, call it again. Under the policy "session", only for your own forks.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({ id: sessionRef, timeout_s: timeout }),
  output: z.object({
    sessionId: z.string(),
    title: z.string(),
    still_running: z.boolean(),
    status,
    lastReply: z.string().nullable().describe(`Cut at ${REPLY_LENGTH} characters.`),
    error: z
      .string()
      .optional()
      .describe('Why the turn or the session failed, or what holds the turn up.'),
  }),
  async run({ id, timeout_s }, context) {
    const { id: sessionId } = await findSession(id, context);
    await context.attempt({ case: 'wait', value: { sessionId } });
    const waitMs = Math.round(timeout_s * 1_000);
    const reply = await context.services.peers.getReply(
      { sessionId, toCaller: true, waitMs, maxLength: REPLY_LENGTH },
      onBehalfOf(context.caller, { waitMs }),
    );
    const session = present(reply.session, 'session');
    return {
      sessionId,
      title: titleOf(session),
      still_running: reply.stillRunning,
      status: statusOf(session),
      lastReply: reply.text ?? null,
      error: reply.error ?? session.error,
    };
  },
});
