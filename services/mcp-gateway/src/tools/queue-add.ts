import { AGENT_LIMITS, AgentTools, present, When } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import * as fields from '../shapes/fields.js';
import { defineTool } from './tool.js';

export const queueAdd = defineTool({
  name: 'queue_add',
  description:
    "Adds a message to this session's queue, which gives you a turn of its own after this one. " +
    `After ${AGENT_LIMITS.selfQueuedTurns} such turns in a row the queue pauses for a person.`,
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({ text: fields.prompt }),
  output: z.object({ id: z.string(), position: z.number().describe('From 0, which plays next.') }),
  async run({ text }, { services, caller, self: { id: sessionId } }) {
    const { prompt } = await services.turns.sendMessage(
      { sessionId, text, when: When.QUEUE },
      onBehalfOf(caller),
    );
    const { id } = present(prompt, 'prompt');
    const { prompts } = await services.queues.getQueue({ sessionId }, onBehalfOf(caller));
    // Between turns it plays at once, and is in the queue no more.
    return {
      id,
      position: Math.max(
        0,
        prompts.findIndex((it) => it.id === id),
      ),
    };
  },
  marker: () => 'queued a message for itself',
});
