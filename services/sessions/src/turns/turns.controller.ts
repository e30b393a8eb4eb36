import { randomUUID } from 'node:crypto';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type ChatMessage,
  type GetMessageRequest,
  type GetSessionRequest,
  type SendMessageRequest,
  type Session,
  SessionStatus,
  streamName,
  TurnEndedSchema,
  TurnService,
} from '@sessionboxer/contracts';
import { EventStore, Inbox } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { storeAttachments } from '../attachments/attachment-store.js';
import { attachmentsOf } from '../attachments/attachments.js';
import { refuseUnannouncedWaking } from '../lifecycle/sleep.js';
import { refuseIfSpent } from '../metering/budgets.js';
import { checkAgentMessage, dropHeldRun, wakeBy } from '../peers/agent-limits.js';
import { actingSession } from '../peers/tree.js';
import { runOnSession, runUnderStamp } from '../session/run-on-session.js';
import { SessionViews } from '../session/session-views.js';
import { session } from '../session/session.js';
import { messageRow, messageView, unansweredView } from './message-views.js';
import { cancelTurn, promptBy, sendMessage, turnEnded } from './turns.js';

@Controller()
export class TurnsController implements ServiceImpl<typeof TurnService> {
  constructor(
    inbox: Inbox,
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
    private readonly views: SessionViews,
  ) {
    rpc.serve(TurnService, this);
    inbox.on(TurnEndedSchema, (tx, id, ended) =>
      runOnSession(tx, id, turnEnded(ended, randomUUID(), randomUUID())),
    );
  }

  sendMessage(
    { sessionId, text, when, wake, vaultStamp, attachments: uploads }: SendMessageRequest,
    context: HandlerContext,
  ): Promise<ChatMessage> {
    const caller = callerOf(context);
    const attachments = attachmentsOf(caller, uploads);
    const prompt = { ...promptBy(caller, text, 'text'), attachments };
    return this.store.once(
      caller,
      async (tx) => {
        if (wake) {
          await actingSession(tx);
          await refuseIfSpent(tx, sessionId);
        }
        await runUnderStamp(
          tx,
          sessionId,
          vaultStamp,
          dropHeldRun(prompt),
          checkAgentMessage(prompt, sessionId),
          wake ? wakeBy(caller.actor) : refuseUnannouncedWaking(caller.actor),
          sendMessage(prompt, when),
        );
        await storeAttachments(tx, attachments, uploads);
      },
      async (tx, isFresh) => {
        const row = await messageRow(tx, sessionId, prompt.id);
        return isFresh ? unansweredView(row) : messageView(tx, row);
      },
    );
  }

  async getMessage(request: GetMessageRequest, context: HandlerContext): Promise<ChatMessage> {
    const caller = callerOf(context);
    const row = await this.store.waitFor(caller, {
      stream: streamName(session.kind, request.sessionId),
      timeoutMs: request.waitMs,
      signal: this.rpc.patience(context),
      read: (tx) => messageRow(tx, request.sessionId, request.messageId),
      until: ({ ending }) => ending !== null,
    });
    return this.store.transact(caller, (tx) => messageView(tx, row));
  }

  async cancelTurn(request: GetSessionRequest, context: HandlerContext): Promise<Session> {
    const caller = callerOf(context);
    await this.store.transact(caller, async (tx) => {
      if (await tx.claim(caller.requestId)) await runOnSession(tx, request.sessionId, cancelTurn);
    });
    const signal = this.rpc.patience(context);
    return this.views.when(
      caller,
      request,
      signal,
      ({ view }) => view.status !== SessionStatus.RUNNING,
    );
  }
}
