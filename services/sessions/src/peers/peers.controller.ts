import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type AliveChildren,
  AliveChildrenSchema,
  type GetReplyRequest,
  PeerService,
  present,
  Refusal,
  type Reply,
  ReplySchema,
  type Session,
  type SessionRef,
  streamName,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { IsNull, Not, Raw } from 'typeorm';
import { SessionViews } from '../session/session-views.js';
import { session } from '../session/session.js';
import { sessionRows } from '../session/sessions.projection.js';
import { messageView } from '../turns/message-views.js';
import { awaitedIn } from './awaited.js';

const ID_START = /^[\da-f-]{6,36}$/;

@Controller()
export class PeersController implements ServiceImpl<typeof PeerService> {
  constructor(
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
    private readonly views: SessionViews,
  ) {
    rpc.serve(PeerService, this);
  }

  findSession({ sessionId }: SessionRef, context: HandlerContext): Promise<Session> {
    const start = sessionId.trim().toLowerCase();
    if (!ID_START.test(start))
      throw Refusal.invalidField('id', "give a session's id, or at least its first 6 characters.");
    return this.store.transact(callerOf(context), async (tx) => {
      const id = Raw((column) => `starts_with(${column}::text, :start)`, { start });
      const where = { tenantId: tx.tenantId, id };
      const [found, another] = await tx.manager.find(sessionRows, { where, take: 2 });
      if (another) throw Refusal.invalidField('id', 'several ids begin so. Give more of it.');
      if (found) return this.views.get(tx, found.id);
      throw new Refusal(
        'not_found',
        'session_not_found',
        'There is no such session. Check the id.',
      );
    });
  }

  async listAliveChildren(_request: unknown, context: HandlerContext): Promise<AliveChildren> {
    const rows = await this.store.transact(callerOf(context), ({ manager, tenantId }) =>
      manager.find(sessionRows, {
        select: { id: true, parentId: true },
        where: { tenantId, alive: true, parentId: Not(IsNull()) },
      }),
    );
    return create(AliveChildrenSchema, {
      children: rows.map(({ id, parentId }) => ({
        sessionId: id,
        parentId: present(parentId ?? undefined, 'parent'),
      })),
    });
  }

  async getReply(request: GetReplyRequest, context: HandlerContext): Promise<Reply> {
    return this.store.waitFor(callerOf(context), {
      stream: streamName(session.kind, request.sessionId),
      timeoutMs: request.waitMs,
      signal: this.rpc.patience(context),
      read: async (tx) => {
        const { stillRunning, ended, hindrance } = await awaitedIn(tx, request);
        const message = ended && (await messageView(tx, ended, request.maxLength));
        return create(ReplySchema, {
          session: await this.views.get(tx, request.sessionId),
          stillRunning,
          text: message?.reply?.toWellFormed(),
          error: message?.error ?? hindrance,
        });
      },
      until: ({ stillRunning }) => !stillRunning,
    });
  }
}
