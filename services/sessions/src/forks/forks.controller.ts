import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  callerOfStep,
  type FamilyPage,
  type FanOutRequest,
  ForkService,
  type ForkSessionRequest,
  ForkSourceLostSchema,
  ForkSourceReadySchema,
  type ListFamilyRequest,
  present,
  Refusal,
  type Session,
  type SessionPage,
  SessionPageSchema,
} from '@sessionboxer/contracts';
import { EventStore, Inbox, type Transaction } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { readFamily } from '../family/read-family.js';
import { withdrawFromHandoff } from '../handoff/handoff.js';
import { runOnSession } from '../session/run-on-session.js';
import { SessionViews } from '../session/session-views.js';
import { session, type SessionCommand } from '../session/session.js';
import { eraseUnshared } from '../transcript/transcript-store.js';
import { planFork } from './fork-plan.js';
import { Forking } from './forking.js';
import { abandonFork, baseFork } from './forks.js';

@Controller()
export class ForksController implements ServiceImpl<typeof ForkService> {
  constructor(
    inbox: Inbox,
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly forking: Forking,
    private readonly views: SessionViews,
  ) {
    rpc.serve(ForkService, this);
    inbox.on(ForkSourceReadySchema, (tx, _origin, ready) =>
      settle(tx, ready.forkId, baseFork(ready)),
    );
    inbox.on(ForkSourceLostSchema, async (tx, originId, { forkId, reason }) => {
      await settle(tx, forkId, abandonFork(reason));
      await runOnSession(tx, originId, withdrawFromHandoff(forkId));
    });
  }

  async forkSession(request: ForkSessionRequest, context: HandlerContext): Promise<Session> {
    const caller = callerOf(context);
    const [fork] = await this.forking.fork(caller, {
      ...request,
      forkIds: [caller.requestId],
      plan: (basis) => [planFork(caller, present(request.fork, 'fork'), basis)],
    });
    return present(fork, 'fork');
  }

  async fanOut(request: FanOutRequest, context: HandlerContext): Promise<SessionPage> {
    const caller = callerOf(context);
    const forks = request.forks.map((choice, index) => {
      const label = `fork ${index + 1}`;
      return { choice, label, own: callerOfStep(caller, label) };
    });
    const sessions = await this.forking.fork(caller, {
      ...request,
      forkIds: forks.map(({ own }) => own.requestId),
      plan: (basis) =>
        forks.map(({ choice, label, own }, index) =>
          Refusal.within(`forks.${index}`, () => planFork(own, choice, basis, label)),
        ),
    });
    return create(SessionPageSchema, { sessions });
  }

  listFamily(request: ListFamilyRequest, context: HandlerContext): Promise<FamilyPage> {
    return this.store.transact(callerOf(context), (tx) => readFamily(tx, this.views, request));
  }
}

/** The fork now needs less than it had reserved, which frees entries of deleted ancestors. */
async function settle(tx: Transaction, forkId: string, command: SessionCommand): Promise<void> {
  const { segments } = await tx.load(session, forkId);
  await runOnSession(tx, forkId, command);
  await eraseUnshared(
    tx,
    segments.map(({ sessionId }) => sessionId),
  );
}
