import { agentIdOf, type GetReplyRequest } from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { IsNull, Not } from 'typeorm';
import { nextToPlay } from '../queue/queue.js';
import { sessionRow } from '../session/session-views.js';
import { session } from '../session/session.js';
import { type MessageRow, messageRows } from '../turns/messages.projection.js';

export interface Awaited {
  readonly stillRunning: boolean;
  /** The message whose reply is meant, once that is complete. */
  readonly ended?: MessageRow;
}

/** A wait is about the caller's own latest message. Without one, it is about the whole session. */
export async function awaitedIn(
  tx: Transaction,
  { sessionId, toCaller }: GetReplyRequest,
): Promise<Awaited> {
  const { manager, tenantId } = tx;
  const { alive } = await sessionRow(tx, sessionId);
  const senderId = toCaller ? agentIdOf(tx.caller.actor) : undefined;
  const own =
    senderId &&
    (await manager.findOne(messageRows, {
      where: { tenantId, sessionId, senderId },
      order: { sentAt: 'DESC' },
    }));
  if (own) return own.ending ? { stillRunning: false, ended: own } : { stillRunning: alive };

  const state = await tx.load(session, sessionId);
  const isBusy = state.box !== 'up' || state.turn !== undefined || nextToPlay(state) !== undefined;
  const last = await manager.findOne(messageRows, {
    where: { tenantId, sessionId, afterEntry: Not(IsNull()), ending: Not(IsNull()) },
    order: { afterEntry: 'DESC' },
  });
  return { stillRunning: alive && isBusy, ended: last ?? undefined };
}
