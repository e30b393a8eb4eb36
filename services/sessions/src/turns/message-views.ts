import { create } from '@bufbuild/protobuf';
import {
  type ChatMessage,
  ChatMessageSchema,
  LIMITS,
  MessageState,
  Refusal,
  TurnOutcome,
} from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { sessionRow } from '../session/session-views.js';
import { ownEntries } from '../transcript/transcript-store.js';
import { type MessageRow, messageRows } from './messages.projection.js';

export async function messageRow(
  tx: Transaction,
  sessionId: string,
  id: string,
): Promise<MessageRow> {
  const [row] = await tx.sql.table(messageRows).find({ tenantId: tx.tenantId, sessionId, id });
  if (row) return row;
  await sessionRow(tx, sessionId);
  throw new Refusal('not_found', 'message_not_found', 'This session has no such message.');
}

export async function messageView(
  tx: Transaction,
  row: MessageRow,
  maxLength: number = LIMITS.replyLength,
): Promise<ChatMessage> {
  const view = unansweredView(row);
  if (row.afterEntry === null) return view;
  const reply = await replyTo(tx, row, row.afterEntry, maxLength);
  return { ...view, reply: reply.slice(0, maxLength), replyTruncated: reply.length > maxLength };
}

export function unansweredView(row: MessageRow): ChatMessage {
  return create(ChatMessageSchema, {
    prompt: row.prompt,
    state: stateOf(row),
    reply: row.afterEntry === null ? undefined : '',
    error: row.ending?.error,
    usage: row.ending?.usage,
  });
}

function stateOf({ afterEntry, ending }: MessageRow): MessageState {
  if (!ending) return afterEntry === null ? MessageState.QUEUED : MessageState.RUNNING;
  if (ending.outcome === TurnOutcome.DONE) return MessageState.DONE;
  return ending.outcome === TurnOutcome.FAILED ? MessageState.FAILED : MessageState.CANCELLED;
}

/** Read from the transcript, so that an agent's words are stored once. */
async function replyTo(
  tx: Transaction,
  { sessionId, id }: MessageRow,
  afterEntry: number,
  maxLength: number,
): Promise<string> {
  let reply = '';
  let inTurn = false;
  for await (const { body } of ownEntries(tx, sessionId, afterEntry)) {
    if (!inTurn) inTurn = body.case === 'message' && body.value.id === id;
    else if (body.case === 'turnEnd' || reply.length > maxLength) break;
    else if (body.case === 'output' && body.value.piece.case === 'text')
      reply += body.value.piece.value;
  }
  return reply;
}
