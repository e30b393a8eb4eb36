import { AGENT_LIMITS, AgentTools } from '@sessionboxer/contracts';
import { z } from 'zod';
import * as fields from '../shapes/fields.js';
import { maybePending, presentPending, resultOf } from '../shapes/pending.js';
import { defineCrossSessionTool } from './tool.js';

export const sessionCreate = defineCrossSessionTool({
  name: 'session_create',
  description:
    'Creates a session with its own box and agent, and sends it `first_prompt`. It has none of ' +
    'your files and none of this conversation, so say all that it needs. A person may have to ' +
    `allow it first. You may have ${AGENT_LIMITS.children} alive children: stop each when it is done.`,
  leastPolicy: AgentTools.ALL,
  input: z.strictObject({
    first_prompt: fields.prompt,
    title: fields.title.optional(),
    provider: fields.provider
      .optional()
      .describe('The agent, such as codex. In a box, the default is your own.'),
    repos: fields.repos.optional(),
  }),
  output: maybePending.extend(
    z.object({ sessionId: z.string(), title: z.string(), url: z.string() }).partial().shape,
  ),
  async run({ first_prompt: prompt, provider, ...rest }, { attempt, self }) {
    const outcome = await attempt({
      case: 'create',
      value: { ...rest, prompt, agent: provider ?? self?.profile?.agent },
    });
    if (outcome.case === 'approval') return presentPending(outcome.value);
    const { sessionId, title, url } = resultOf(outcome);
    return { pending: false, sessionId, title, url };
  },
  marker: ({ title }) => title && `created the Session ${title}`,
});
