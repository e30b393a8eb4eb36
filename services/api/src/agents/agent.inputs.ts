import { z } from 'zod';
import { listOf, mapOf, text } from '../input/fields.js';

const argument = text(100_000);

export const agentCommand = z
  .strictObject({
    command: text(4_096).describe('A program in the box that speaks ACP on its standard streams.'),
    args: listOf(argument, 100).optional(),
    env: mapOf(argument, 100).optional(),
  })
  .meta({ id: 'AgentCommand' });

export type AgentCommand = z.output<typeof agentCommand>;
