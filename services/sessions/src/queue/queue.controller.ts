import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type ChangeQueuedRequest,
  type MessageRef,
  type Queue,
  QueueSchema,
  QueueService,
  type SessionRef,
} from '@sessionboxer/contracts';
import { EventStore, type Transaction } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { runOnSession } from '../session/run-on-session.js';
import { noSuchSession, session, type SessionCommand } from '../session/session.js';
import { changeQueued, dropQueued, pauseQueue, resumeQueue } from './queue.js';

@Controller()
export class QueueController implements ServiceImpl<typeof QueueService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(QueueService, this);
  }

  getQueue({ sessionId }: SessionRef, context: HandlerContext): Promise<Queue> {
    return this.store.transact(callerOf(context), (tx) => readQueue(tx, sessionId));
  }

  changeQueued(request: ChangeQueuedRequest, context: HandlerContext): Promise<Queue> {
    return this.run(context, request.sessionId, changeQueued(request));
  }

  dropQueued({ sessionId, messageId }: MessageRef, context: HandlerContext): Promise<Queue> {
    return this.run(context, sessionId, dropQueued(messageId));
  }

  pauseQueue({ sessionId }: SessionRef, context: HandlerContext): Promise<Queue> {
    return this.run(context, sessionId, pauseQueue);
  }

  resumeQueue({ sessionId }: SessionRef, context: HandlerContext): Promise<Queue> {
    return this.run(context, sessionId, resumeQueue);
  }

  private run(context: HandlerContext, sessionId: string, command: SessionCommand): Promise<Queue> {
    return this.store.once(
      callerOf(context),
      (tx) => runOnSession(tx, sessionId, command),
      (tx) => readQueue(tx, sessionId),
    );
  }
}

async function readQueue(tx: Transaction, sessionId: string): Promise<Queue> {
  const { profile, queue, paused, resumesAtMs } = await tx.load(session, sessionId);
  if (!profile) throw noSuchSession();
  return create(QueueSchema, {
    prompts: queue.map(({ prompt }) => prompt),
    paused,
    resumesAt: resumesAtMs ? timestampFromMs(resumesAtMs) : undefined,
  });
}
