import { sessionFacts, sessionFactsSchema } from '@sessionboxer/agents';
import { AgentTools, present, SessionStatus } from '@sessionboxer/contracts';
import { onBehalfOf, VERSION } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { defineTool } from './tool.js';

export const whoami = defineTool({
  name: 'whoami',
  description:
    'Describes the session that you are running in: its id, title, repositories and queue, ' +
    'whether it is a fork, and how much of your context is used. Use it rather than guess.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({}),
  output: sessionFactsSchema.extend({
    status: z.string(),
    usage: z.object({ costUsd: z.number() }).nullable(),
    context: z.object({ usedTokens: z.number(), sizeTokens: z.number() }).nullable(),
    queueLength: z.number(),
    repos: z.array(z.object({ name: z.string(), url: z.string(), ref: z.string().nullable() })),
  }),
  async run(_input, { services, caller, sessionId }) {
    const session = await services.sessions.getSession({ sessionId }, onBehalfOf(caller));
    const { usage } = session;
    return {
      ...sessionFacts(session, VERSION),
      status: SessionStatus[session.status].toLowerCase(),
      usage: usage?.costUsd === undefined ? null : { costUsd: usage.costUsd },
      context: usage
        ? { usedTokens: usage.contextUsedTokens, sizeTokens: usage.contextSizeTokens }
        : null,
      queueLength: session.queueLength,
      repos: present(session.profile, 'profile').repos.map(({ name, url, ref = null }) => ({
        name,
        url,
        ref,
      })),
    };
  },
});
