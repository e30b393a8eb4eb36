import { create } from '@bufbuild/protobuf';
import { type Entry, EntryAddedSchema, type Envelope, present } from '@sessionboxer/contracts';
import { type Transaction, unpack } from '@sessionboxer/event-store';
import { eraseUnusedAttachments, noteUses } from '../attachments/attachment-store.js';
import { session } from '../session/session.js';
import { sessionRows } from '../session/sessions.projection.js';
import { segmentRows } from './segments.projection.js';

/**
 * A session's own entries are the events of one stream, read as they are. A fork's transcript is
 * the segments that it inherited followed by its own entries, so forking copies nothing.
 */
export const TRANSCRIPT = 'transcript';

/** Gives the number of own entries. The session's lock holds off other writers, and a deletion. */
export async function lockTranscript(tx: Transaction, sessionId: string): Promise<number> {
  const [, count] = await Promise.all([
    tx.stream(session.kind, sessionId).lock(),
    ownEntryCount(tx, sessionId),
  ]);
  return count;
}

/** `count` is what `lockTranscript` gave. */
export async function addEntries(
  tx: Transaction,
  sessionId: string,
  count: number,
  entries: Entry[],
): Promise<void> {
  if (entries.length === 0) return;
  const added = entries.map((entry) => create(EntryAddedSchema, { entry }));
  tx.append(tx.stream(TRANSCRIPT, sessionId), count, added);
  for (const [index, { body }] of entries.entries())
    if (body.case === 'message') await noteUses(tx, sessionId, body.value, count + index + 1);
}

export function ownEntryCount(tx: Transaction, sessionId: string): Promise<number> {
  return tx.stream(TRANSCRIPT, sessionId).version();
}

export async function* ownEntries(
  tx: Transaction,
  sessionId: string,
  after: number,
): AsyncGenerator<Entry> {
  for await (const page of tx.stream(TRANSCRIPT, sessionId).pages(after)) yield* page.map(entryIn);
}

/** Of each of these sessions that is deleted, erases the entries that no fork shows. */
export async function eraseUnshared(tx: Transaction, sessionIds: string[]): Promise<void> {
  const { manager, tenantId } = tx;
  for (const id of sessionIds) {
    const stream = tx.stream(TRANSCRIPT, id);
    // First, so that of two sharers who leave at once, the second sees that the first has left.
    await stream.lock();
    if (await manager.existsBy(sessionRows, { tenantId, id })) continue;
    const shared = await manager.maximum(segmentRows, 'length', { tenantId, sourceId: id });
    await stream.eraseAfter(shared ?? 0);
    await eraseLeftBranches(tx, id);
    stream.touch();
  }
  await eraseUnusedAttachments(tx);
}

/** What a rewind left behind lies between the entries that forks show. */
async function eraseLeftBranches(tx: Transaction, sessionId: string): Promise<void> {
  await tx.sql.run(
    `DELETE FROM events WHERE tenant_id = $1 AND stream = $2 AND NOT EXISTS (
       SELECT FROM transcript_segments shown
       WHERE shown.tenant_id = $1 AND source_id = $3 AND version > skip AND version <= length
     )`,
    [tx.tenantId, tx.stream(TRANSCRIPT, sessionId).name, sessionId],
  );
}

export function entryIn(envelope: Envelope): Entry {
  return present(unpack([EntryAddedSchema], envelope).entry, 'entry');
}
