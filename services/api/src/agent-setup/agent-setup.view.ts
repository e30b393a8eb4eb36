import type { ListedMcpServer, ListedVariable } from '@sessionboxer/contracts';
import { z } from 'zod';

export const variableView = z
  .object({
    name: z.string(),
    value: z.string().nullable().describe('Null unless it was set with `secret: false`.'),
    masked: z.boolean().describe('Whether it, or a secret in it, is masked where it turns up.'),
  })
  .meta({ id: 'Variable' });

export const mcpServerView = z
  .object({
    name: z.string(),
    command: z.string().nullable(),
    origin: z.string().nullable().describe('Of its URL, whose path or query may be a secret.'),
    envNames: z.array(z.string()),
    headerNames: z.array(z.string()),
  })
  .meta({ id: 'McpServer' });

export type VariableView = z.output<typeof variableView>;
export type McpServerView = z.output<typeof mcpServerView>;

export function presentVariable({ name, value, masked }: ListedVariable): VariableView {
  return { name, value: value ?? null, masked };
}

export function presentMcpServer(server: ListedMcpServer): McpServerView {
  const { name, command = null, origin = null, envNames, headerNames } = server;
  return { name, command, origin, envNames, headerNames };
}
