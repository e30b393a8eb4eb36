import { authorFacts, sessionFactsSchema } from '@sessionboxer/agents';
import { AgentTools } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { defineTool } from './tool.js';

const SHOWN_LENGTH = 2_000;

export const queueList = defineTool({
  name: 'queue_list',
  description: `Lists the messages that wait in this session's queue, in the order in which they will play, each cut at ${SHOWN_LENGTH} characters.`,
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({}),
  output: z.object({
    messages: z.array(
      z.object({ id: z.string(), text: z.string(), author: sessionFactsSchema.shape.createdBy }),
    ),
    paused: z.boolean(),
  }),
  async run(_input, { services, caller, self }) {
    const { prompts, paused } = await services.queues.getQueue(
      { sessionId: self.id },
      onBehalfOf(caller),
    );
    const messages = prompts.map(({ id, text, author }) => ({
      id,
      text: text.slice(0, SHOWN_LENGTH).toWellFormed(),
      author: authorFacts(author),
    }));
    return { messages, paused };
  },
});
