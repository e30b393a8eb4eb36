import { AgentTools } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { text } from '../shapes/fields.js';
import { sessionSummary, summaryOf } from '../shapes/session.js';
import { defineCrossSessionTool } from './tool.js';

const PAGE_SIZE = 50;

export const sessionsList = defineCrossSessionTool({
  name: 'sessions_list',
  description: `Lists the team's sessions, newest first, ${PAGE_SIZE} at a time.`,
  leastPolicy: AgentTools.ALL,
  input: z.strictObject({
    cursor: text(100).optional().describe('The `next` of the page before.'),
  }),
  output: z.object({ sessions: z.array(sessionSummary), next: z.string().nullable() }),
  async run({ cursor: after }, context) {
    const { services, caller } = context;
    const { sessions, next = null } = await services.sessions.listSessions(
      { after, limit: PAGE_SIZE },
      onBehalfOf(caller),
    );
    return { sessions: sessions.map((session) => summaryOf(session, context)), next };
  },
});
