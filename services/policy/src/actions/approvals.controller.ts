import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  agentIdOf,
  type Approval,
  type ApprovalPage,
  ApprovalPageSchema,
  ApprovalService,
  ApprovalStatus,
  type Caller,
  type DecideApprovalRequest,
  type GetApprovalRequest,
  type ListApprovalsRequest,
  Refusal,
  streamName,
} from '@sessionboxer/contracts';
import { EventStore, newestFirst } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { IsNull, Not } from 'typeorm';
import { type Action, action, allow, approvalOf, deny, phaseOf } from './action.js';
import { Actions } from './actions.js';
import { actionRows } from './actions.projection.js';

@Controller()
export class ApprovalsController implements ServiceImpl<typeof ApprovalService> {
  constructor(
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
    private readonly actions: Actions,
  ) {
    rpc.serve(ApprovalService, this);
  }

  async getApproval(
    { approvalId, waitMs }: GetApprovalRequest,
    context: HandlerContext,
  ): Promise<Approval> {
    const caller = callerOf(context);
    shownTo(caller, await this.actions.advance(caller, approvalId));
    const state = await this.store.waitFor(caller, {
      stream: streamName(action.kind, approvalId),
      timeoutMs: waitMs,
      signal: this.rpc.patience(context),
      read: (tx) => tx.load(action, approvalId),
      until: (read) => phaseOf(read) === 'over',
    });
    return shownTo(caller, state);
  }

  async listApprovals(
    request: ListApprovalsRequest,
    context: HandlerContext,
  ): Promise<ApprovalPage> {
    const caller = callerOf(context);
    const { sessionId, status = Not(IsNull()) } = request;
    const scope = { tenantId: caller.tenantId, ...(sessionId !== undefined && { sessionId }) };
    // So that none is shown as pending that a tightening has denied, or that has expired.
    const pending = await this.store.transact(caller, ({ manager }) =>
      manager.findBy(actionRows, { ...scope, status: ApprovalStatus.PENDING }),
    );
    await Promise.all(pending.map(({ id }) => this.actions.advance(caller, id)));
    const { rows, next } = await this.store.transact(caller, ({ manager }) =>
      newestFirst(manager, actionRows, { ...scope, status }, request),
    );
    return create(ApprovalPageSchema, {
      approvals: rows.flatMap(({ approval }) => approval ?? []),
      next,
    });
  }

  /** Repeating an answer changes nothing, and is no error. */
  async decideApproval(request: DecideApprovalRequest, context: HandlerContext): Promise<Approval> {
    const caller = callerOf(context);
    const answer = request.allow
      ? allow(caller.actor)
      : deny('A person denied it. Do not ask again.', caller.actor);
    const approval = shownTo(
      caller,
      await this.actions.advance(caller, request.approvalId, answer),
    );
    if (approval.status === (request.allow ? ApprovalStatus.ALLOWED : ApprovalStatus.DENIED))
      return approval;
    const message = `It is ${ApprovalStatus[approval.status].toLowerCase()} already, and that is final. The agent can ask again.`;
    throw new Refusal('conflict', 'approval_settled', message);
  }
}

function shownTo({ actor }: Caller, state: Action): Approval {
  const approval = approvalOf(state);
  if (approval && [undefined, approval.sessionId].includes(agentIdOf(actor))) return approval;
  throw new Refusal('not_found', 'approval_not_found', 'There is no such approval. Check its id.');
}
