import { create } from '@bufbuild/protobuf';
import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import { Inject, Injectable } from '@nestjs/common';
import {
  type Caller,
  type GetSessionRequest,
  type ListSessionsRequest,
  Refusal,
  type Session,
  type SessionPage,
  SessionPageSchema,
  streamName,
} from '@sessionboxer/contracts';
import { EventStore, type Transaction } from '@sessionboxer/event-store';
import { CONFIG } from '@sessionboxer/service-kit';
import { In } from 'typeorm';
import { z } from 'zod';
import type { SessionsConfig } from '../config.js';
import { noSuchSession, session } from './session.js';
import { type SessionRow, sessionRows } from './sessions.projection.js';

const cursorParts = z.tuple([z.string().regex(/^\d{1,14}$/), z.guid()]);

export async function sessionRow(
  { manager, tenantId }: Transaction,
  id: string,
): Promise<SessionRow> {
  const row = await manager.findOneBy(sessionRows, { tenantId, id });
  if (!row) throw noSuchSession();
  return row;
}

@Injectable()
export class SessionViews {
  constructor(
    private readonly store: EventStore,
    @Inject(CONFIG) private readonly config: SessionsConfig,
  ) {}

  async get(tx: Transaction, id: string): Promise<Session> {
    const row = await sessionRow(tx, id);
    return this.complete(row, await childrenOf(tx, [row]));
  }

  /** Those that exist, by id. */
  async getEach(tx: Transaction, ids: string[]): Promise<Map<string, Session>> {
    const rows = await tx.manager.findBy(sessionRows, { tenantId: tx.tenantId, id: In(ids) });
    const children = await childrenOf(tx, rows);
    return new Map(rows.map((row) => [row.id, this.complete(row, children)]));
  }

  async when(
    caller: Caller,
    { sessionId, waitMs }: GetSessionRequest,
    signal: AbortSignal,
    until: (row: SessionRow) => boolean,
  ): Promise<Session> {
    const { row, children } = await this.store.waitFor(caller, {
      stream: streamName(session.kind, sessionId),
      timeoutMs: waitMs,
      signal,
      read: async (tx) => {
        const found = await sessionRow(tx, sessionId);
        return { row: found, children: await childrenOf(tx, [found]) };
      },
      until: (read) => until(read.row),
    });
    return this.complete(row, children);
  }

  async list(tx: Transaction, { after, limit }: ListSessionsRequest): Promise<SessionPage> {
    const query = tx.manager
      .createQueryBuilder(sessionRows, 's')
      .where({ tenantId: tx.tenantId })
      .orderBy({ 's.createdAt': 'DESC', 's.id': 'DESC' })
      .limit(limit + 1);
    if (after !== undefined)
      query.andWhere('(s.created_at, s.id) < (:at, :id)', parseCursor(after));
    const found = await query.getMany();
    const rows = found.slice(0, limit);
    const children = await childrenOf(tx, rows);
    const last = found.length > limit ? rows.at(-1) : undefined;
    return create(SessionPageSchema, {
      sessions: rows.map((row) => this.complete(row, children)),
      next: last && `${last.createdAt.getTime()}_${last.id}`,
    });
  }

  private complete({ id, view, createdAt }: SessionRow, children: SessionRow[]): Session {
    return {
      ...view,
      url: `${this.config.SESSIONBOXER_PUBLIC_URL}/sessions/${id}`,
      createdAt: timestampFromDate(createdAt),
      children: children.filter(({ parentId }) => parentId === id).map((child) => child.id),
    };
  }
}

function childrenOf(
  { manager, tenantId }: Transaction,
  parents: SessionRow[],
): Promise<SessionRow[]> {
  return manager.find(sessionRows, {
    where: { tenantId, parentId: In(parents.map(({ id }) => id)) },
    order: { createdAt: 'ASC' },
  });
}

function parseCursor(cursor: string): { at: Date; id: string } {
  const parts = cursorParts.safeParse(cursor.split('_'));
  if (!parts.success) throw Refusal.invalidField('after', 'give the "next" of the page before.');
  const [milliseconds, id] = parts.data;
  return { at: new Date(Number(milliseconds)), id };
}
