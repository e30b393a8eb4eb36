import type { Agent } from '@sessionboxer/contracts';
import { z } from 'zod';

export const agentView = z
  .object({
    name: z.string(),
    title: z.string(),
    builtIn: z.boolean(),
    needsCredential: z.boolean(),
    hasCredential: z.boolean(),
  })
  .meta({ id: 'Agent' });

export type AgentView = z.output<typeof agentView>;

/** The names are the same, so it is enough to drop what the view does not have. */
export function presentAgent(agent: Agent): AgentView {
  return agentView.parse(agent);
}
