import { create } from '@bufbuild/protobuf';
import { BUILT_IN_AGENTS, builtInAgent, needsCredential } from '@sessionboxer/agents';
import {
  type Agent,
  type AgentCommand,
  AgentRegisteredSchema,
  AgentRemovedSchema,
  AgentSchema,
  Refusal,
} from '@sessionboxer/contracts';
import { slotOf } from '../credentials/credentials.js';
import type { Tenant, TenantCommand } from '../tenant.js';

const MAX_REGISTERED = 100;

export function agentsOf({ credentials, agents }: Tenant, userId?: string): Agent[] {
  const builtIn = BUILT_IN_AGENTS.map((agent) =>
    create(AgentSchema, {
      name: agent.name,
      title: agent.title,
      builtIn: true,
      needsCredential: needsCredential(agent),
      hasCredential: [agent.name, slotOf({ name: agent.name, userId })].some((slot) =>
        credentials.includes(slot),
      ),
    }),
  );
  return [...builtIn, ...agents.toSorted().map(registeredAgent)];
}

export function registeredAgent(name: string): Agent {
  return create(AgentSchema, { name, title: name });
}

export function registerAgent(name: string, command: AgentCommand): TenantCommand {
  return ({ agents }) => {
    if (!/^[a-z0-9][a-z0-9._-]{0,63}$/.test(name)) {
      throw Refusal.invalidField(
        'name',
        'use up to 64 lower-case letters, digits, ".", "_" and "-".',
      );
    }
    refuseBuiltIn(name);
    checkCommand(command);
    if (!agents.includes(name) && agents.length >= MAX_REGISTERED) {
      const message = `A tenant can register ${MAX_REGISTERED} agents. Remove one first.`;
      throw new Refusal('conflict', 'too_many_agents', message);
    }
    return [create(AgentRegisteredSchema, { name })];
  };
}

export function removeAgent(name: string): TenantCommand {
  return ({ agents }) => {
    refuseBuiltIn(name);
    if (!agents.includes(name)) throw noSuchAgent(name);
    return [create(AgentRemovedSchema, { name })];
  };
}

export function noSuchAgent(name: string): Refusal {
  const message = `No agent "${name}" is registered. Register it with PUT /v1/agents/${name}.`;
  return new Refusal('not_found', 'agent_not_found', message);
}

function refuseBuiltIn(name: string): void {
  if (!builtInAgent(name)) return;
  const message = `"${name}" is a built-in agent, which cannot be changed. Choose another name.`;
  throw new Refusal('conflict', 'agent_built_in', message);
}

function checkCommand({ command, args, env }: AgentCommand): void {
  if (!command.trim() || command.includes('\0')) {
    throw Refusal.invalidField('command', 'give the name or path of a program in the box.');
  }
  if (args.some((arg) => arg.includes('\0'))) {
    throw Refusal.invalidField('args', 'an argument cannot hold a NUL character.');
  }
  if (
    Object.entries(env).some(([key, value]) => !/^[A-Za-z_]\w*$/.test(key) || value.includes('\0'))
  ) {
    throw Refusal.invalidField(
      'env',
      'names take letters, digits and "_", and values no NUL character.',
    );
  }
}
