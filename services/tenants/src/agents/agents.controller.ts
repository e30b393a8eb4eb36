import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type Agent,
  type AgentCommand,
  AgentCommandSchema,
  type Agents,
  AgentService,
  AgentsSchema,
  type ListAgentsRequest,
  type Named,
  present,
  type RegisterAgentRequest,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { tenant } from '../tenant.js';
import { Vault } from '../vault.js';
import { agentsOf, noSuchAgent, registerAgent, registeredAgent, removeAgent } from './agents.js';

@Controller()
export class AgentsController implements ServiceImpl<typeof AgentService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly vault: Vault,
  ) {
    rpc.serve(AgentService, this);
  }

  async listAgents({ userId }: ListAgentsRequest, context: HandlerContext): Promise<Agents> {
    const state = await this.store.transact(callerOf(context), (tx) =>
      tx.load(tenant, tx.tenantId),
    );
    return create(AgentsSchema, { agents: agentsOf(state, userId) });
  }

  async registerAgent(request: RegisterAgentRequest, context: HandlerContext): Promise<Agent> {
    const command = present(request.command, 'command');
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(tenant, tx.tenantId, registerAgent(request.name, command));
      await this.vault.put(tx, AgentCommandSchema, request.name, command);
    });
    return registeredAgent(request.name);
  }

  async removeAgent({ name }: Named, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(tenant, tx.tenantId, removeAgent(name));
      await this.vault.remove(tx, AgentCommandSchema, name);
    });
    return {};
  }

  async openAgentCommand({ name }: Named, context: HandlerContext): Promise<AgentCommand> {
    const command = await this.store.transact(callerOf(context), (tx) =>
      this.vault.get(tx, AgentCommandSchema, name),
    );
    if (!command) throw noSuchAgent(name);
    return command;
  }
}
