import { AgentTools } from '@sessionboxer/contracts';
import { z } from 'zod';
import { sessionRef } from '../shapes/fields.js';
import { findSession, status, statusOf, titleOf } from '../shapes/session.js';
import { defineCrossSessionTool } from './tool.js';

export const sessionStop = defineCrossSessionTool({
  name: 'session_stop',
  description:
    'Stops a session that you created, which frees its place. Its turn is cancelled, and its files ' +
    'are kept. You cannot resume it. Under the policy "session", only for your own forks.',
  leastPolicy: AgentTools.SESSION,
  destructive: true,
  input: z.strictObject({ id: sessionRef }),
  output: z.object({ sessionId: z.string(), title: z.string(), status }),
  async run({ id }, context) {
    const { id: sessionId } = await findSession(id, context);
    await context.attempt({ case: 'stop', value: { sessionId } });
    const session = await findSession(sessionId, context);
    return { sessionId, title: titleOf(session), status: statusOf(session) };
  },
  marker: ({ title }) => `stopped the Session ${title}`,
});
