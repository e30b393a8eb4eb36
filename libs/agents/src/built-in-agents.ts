import type { AgentDefinition } from './agent-definition.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { cursor } from './cursor.js';
import { devin } from './devin.js';
import { shell } from './shell.js';

export const BUILT_IN_AGENTS: readonly AgentDefinition[] = [
  claudeCode,
  codex,
  devin,
  cursor,
  shell,
];

export function builtInAgent(name: string): AgentDefinition | undefined {
  return BUILT_IN_AGENTS.find((agent) => agent.name === name);
}
