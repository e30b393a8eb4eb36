import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type AgentTools,
  type Authorization,
  AuthorizationSchema,
  type Caller,
  PolicyService,
  present,
  Refusal,
  SessionDeletedSchema,
  speakerOf,
  type Tool,
  type Tools,
  ToolsSchema,
} from '@sessionboxer/contracts';
import { EventStore, Inbox } from '@sessionboxer/event-store';
import { callerOf, onBehalfOf, RpcServer, Services } from '@sessionboxer/service-kit';
import { decideToolUse, permits } from './tool-access.js';

const DECISIONS = 'decisions';

@Controller()
export class ToolAccessController implements ServiceImpl<typeof PolicyService> {
  constructor(
    rpc: RpcServer,
    inbox: Inbox,
    private readonly store: EventStore,
    private readonly services: Services,
  ) {
    rpc.serve(PolicyService, this);
    inbox.on(SessionDeletedSchema, (tx, sessionId) =>
      tx.stream(DECISIONS, sessionId).eraseAfter(0),
    );
  }

  async authorizeTool(tool: Tool, context: HandlerContext): Promise<Authorization> {
    const caller = callerOf(context);
    const policy = await this.policyOf(caller);
    const decision = decideToolUse(policy, tool);
    const denied = decision.$typeName === 'policy.v1.ToolDenied';
    if (denied || !tool.readOnly) {
      await this.store.transact(caller, (tx) => tx.log(DECISIONS, speakerOf(caller), [decision]));
    }
    if (denied) throw new Refusal('forbidden', 'tool_not_allowed', decision.why);
    return create(AuthorizationSchema, { policy });
  }

  async filterTools({ tools }: Tools, context: HandlerContext): Promise<Tools> {
    const policy = await this.policyOf(callerOf(context));
    return create(ToolsSchema, { tools: tools.filter((tool) => permits(policy, tool)) });
  }

  // Asked for, not copied from events: a tightening must hold as soon as it is acknowledged.
  private async policyOf(caller: Caller): Promise<AgentTools> {
    const { profile } = await this.services.sessions.getSession(
      { sessionId: speakerOf(caller) },
      onBehalfOf(caller),
    );
    return present(profile, 'profile').agentTools;
  }
}
