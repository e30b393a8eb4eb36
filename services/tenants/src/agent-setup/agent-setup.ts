import { create, type MessageShape } from '@bufbuild/protobuf';
import {
  McpServerRemovedSchema,
  McpServerSetSchema,
  Refusal,
  VariableRemovedSchema,
  VariableSetSchema,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';

const MAX_VARIABLES = 100;
const MAX_SERVERS = 20;
const EVENTS = [
  VariableSetSchema,
  VariableRemovedSchema,
  McpServerSetSchema,
  McpServerRemovedSchema,
];

type Schema = (typeof EVENTS)[number];
type Command = Decide<AgentSetupState, MessageShape<Schema>>;

/** The names alone. What they stand for is in the vault. */
export interface AgentSetupState {
  readonly variables: readonly string[];
  readonly servers: readonly string[];
}

export const agentSetup: Aggregate<AgentSetupState, Schema> = {
  kind: 'agent-setup',
  revision: 1,
  events: EVENTS,
  initial: { variables: [], servers: [] },
  evolve(state, { $typeName, name }) {
    const others = (names: readonly string[]): string[] => names.filter((it) => it !== name);
    switch ($typeName) {
      case 'tenants.v1.VariableSet':
        return { ...state, variables: [...others(state.variables), name] };
      case 'tenants.v1.VariableRemoved':
        return { ...state, variables: others(state.variables) };
      case 'tenants.v1.McpServerSet':
        return { ...state, servers: [...others(state.servers), name] };
      case 'tenants.v1.McpServerRemoved':
        return { ...state, servers: others(state.servers) };
    }
  },
};

export function setVariable(name: string): Command {
  return ({ variables }) => {
    if (variables.includes(name) || variables.length < MAX_VARIABLES)
      return [create(VariableSetSchema, { name })];
    const message = `A tenant can have ${MAX_VARIABLES} variables. Remove one first.`;
    throw new Refusal('conflict', 'too_many_variables', message);
  };
}

export function removeVariable(name: string): Command {
  return ({ variables }) => {
    if (variables.includes(name)) return [create(VariableRemovedSchema, { name })];
    const message = 'No variable has that name. GET /v1/variables lists them.';
    throw new Refusal('not_found', 'variable_not_found', message);
  };
}

export function setMcpServer(name: string): Command {
  return ({ servers }) => {
    if (servers.includes(name) || servers.length < MAX_SERVERS)
      return [create(McpServerSetSchema, { name })];
    const message = `A tenant can have ${MAX_SERVERS} MCP servers. Remove one first.`;
    throw new Refusal('conflict', 'too_many_mcp_servers', message);
  };
}

export function removeMcpServer(name: string): Command {
  return ({ servers }) => {
    if (servers.includes(name)) return [create(McpServerRemovedSchema, { name })];
    const message = 'No MCP server has that name. GET /v1/mcp-servers lists them.';
    throw new Refusal('not_found', 'mcp_server_not_found', message);
  };
}
