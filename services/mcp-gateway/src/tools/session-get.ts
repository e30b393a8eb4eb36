import { AgentTools } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { sessionRef } from '../shapes/fields.js';
import { findSession, sessionSummary, summaryOf } from '../shapes/session.js';
import { defineCrossSessionTool } from './tool.js';

const REPLY_LENGTH = 4_000;

export const sessionGet = defineCrossSessionTool({
  name: 'session_get',
  description: `Describes a session, with the first ${REPLY_LENGTH} characters of its agent's last reply. It never gives the conversation.`,
  leastPolicy: AgentTools.ALL,
  input: z.strictObject({ id: sessionRef }),
  output: sessionSummary.extend({ lastReply: z.string().nullable() }),
  async run({ id }, context) {
    const session = await findSession(id, context);
    const request = { sessionId: session.id, maxLength: REPLY_LENGTH };
    const { text = null } = await context.services.peers.getReply(
      request,
      onBehalfOf(context.caller),
    );
    return { ...summaryOf(session, context), lastReply: text };
  },
});
