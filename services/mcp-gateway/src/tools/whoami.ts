import { sessionFacts, sessionFactsSchema } from '@sessionboxer/agents';
import { AgentTools } from '@sessionboxer/contracts';
import { VERSION } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { sessionState, stateOf } from '../shapes/session.js';
import { defineTool } from './tool.js';

export const whoami = defineTool({
  name: 'whoami',
  description:
    'Describes the session that you are running in: its id, title, repositories and queue, ' +
    'whether it is a fork, and how much of your context is used. Use it rather than guess.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({}),
  output: sessionFactsSchema.extend({
    ...sessionState.shape,
    usage: z.object({ costUsd: z.number() }).nullable(),
    context: z.object({ usedTokens: z.number(), sizeTokens: z.number() }).nullable(),
    children: z.array(z.string()).describe('The ids of the sessions that you created.'),
  }),
  run(_input, { self }) {
    const { usage, children } = self;
    return Promise.resolve({
      ...sessionFacts(self, VERSION),
      ...stateOf(self),
      usage: usage?.costUsd === undefined ? null : { costUsd: usage.costUsd },
      context: usage
        ? { usedTokens: usage.contextUsedTokens, sizeTokens: usage.contextSizeTokens }
        : null,
      children,
    });
  },
});
