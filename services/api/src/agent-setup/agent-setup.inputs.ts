import { z } from 'zod';
import { listOf, mapOf, text } from '../input/fields.js';

const value = text(16_000);

export const newVariable = z
  .strictObject({
    value,
    secret: z
      .boolean({ error: 'give true or false.' })
      .optional()
      .describe(
        'True: masked. False: not masked, and listed with its value. Left out: masked if it looks like a secret.',
      ),
  })
  .meta({ id: 'NewVariable' });

export const newMcpServer = z
  .strictObject({
    command: text(4_096).optional().describe('A program in the box that speaks MCP on stdio.'),
    args: listOf(value, 100).optional(),
    env: mapOf(value, 100).optional(),
    url: text(2_000).optional().describe('Of a Streamable HTTP server, in place of a command.'),
    headers: mapOf(value, 20).optional(),
  })
  .meta({ id: 'NewMcpServer' });

export type NewVariable = z.output<typeof newVariable>;
export type NewMcpServer = z.output<typeof newMcpServer>;
