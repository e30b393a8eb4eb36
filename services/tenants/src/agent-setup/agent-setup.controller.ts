import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type AgentSetup,
  AgentSetupSchema,
  AgentSetupService,
  type ListedMcpServer,
  type ListedMcpServers,
  ListedMcpServersSchema,
  type ListedVariable,
  type ListedVariables,
  ListedVariablesSchema,
  type Named,
  type OwnMcpServer,
  OwnMcpServerSchema,
  type Variable,
  VariableSchema,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { opened, Vault } from '../vault.js';
import {
  agentSetup,
  removeMcpServer,
  removeVariable,
  setMcpServer,
  setVariable,
} from './agent-setup.js';
import { checkMcpServer, listedMcpServer } from './mcp-servers.js';
import { checkVariable, listedVariable } from './variables.js';

/** A check comes after its command, whose lock keeps the others' sizes as they are. */
@Controller()
export class AgentSetupController implements ServiceImpl<typeof AgentSetupService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly vault: Vault,
  ) {
    rpc.serve(AgentSetupService, this);
  }

  async setVariable(variable: Variable, context: HandlerContext): Promise<ListedVariable> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(agentSetup, tx.tenantId, setVariable(variable.name));
      checkVariable(variable, await this.vault.list(tx, VariableSchema));
      await this.vault.put(tx, VariableSchema, variable.name, variable);
    });
    return listedVariable({ key: variable.name, value: variable });
  }

  async removeVariable({ name }: Named, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(agentSetup, tx.tenantId, removeVariable(name));
      await this.vault.remove(tx, VariableSchema, name);
    });
    return {};
  }

  async listVariables(_request: unknown, context: HandlerContext): Promise<ListedVariables> {
    const stored = await this.store.transact(callerOf(context), (tx) =>
      this.vault.list(tx, VariableSchema),
    );
    return create(ListedVariablesSchema, { variables: stored.map(listedVariable) });
  }

  async setMcpServer(server: OwnMcpServer, context: HandlerContext): Promise<ListedMcpServer> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(agentSetup, tx.tenantId, setMcpServer(server.name));
      checkMcpServer(server, await this.vault.list(tx, OwnMcpServerSchema));
      await this.vault.put(tx, OwnMcpServerSchema, server.name, server);
    });
    return listedMcpServer({ key: server.name, value: server });
  }

  async removeMcpServer({ name }: Named, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(agentSetup, tx.tenantId, removeMcpServer(name));
      await this.vault.remove(tx, OwnMcpServerSchema, name);
    });
    return {};
  }

  async listMcpServers(_request: unknown, context: HandlerContext): Promise<ListedMcpServers> {
    const stored = await this.store.transact(callerOf(context), (tx) =>
      this.vault.list(tx, OwnMcpServerSchema),
    );
    return create(ListedMcpServersSchema, { servers: stored.map(listedMcpServer) });
  }

  openAgentSetup(_request: unknown, context: HandlerContext): Promise<AgentSetup> {
    return this.store.transact(callerOf(context), async (tx) => {
      const [vaultStamp, variables, servers] = await Promise.all([
        this.vault.stamp(tx),
        this.vault.list(tx, VariableSchema),
        this.vault.list(tx, OwnMcpServerSchema),
      ]);
      return create(AgentSetupSchema, {
        env: Object.fromEntries(variables.map(opened).map(({ name, value }) => [name, value])),
        mcpServers: servers.map(opened),
        vaultStamp,
      });
    });
  }
}
