import { create } from '@bufbuild/protobuf';
import {
  type Entry,
  type EntryAdded,
  EntryAddedSchema,
  type Envelope,
  type Output,
  present,
  type ReadTranscriptRequest,
  TranscriptEntrySchema,
  type TranscriptPage,
  TranscriptPageSchema,
} from '@sessionboxer/contracts';
import { type Transaction, unpack } from '@sessionboxer/event-store';
import { eraseUnusedAttachments, noteUses } from '../attachments/attachment-store.js';
import { sessionRow } from '../session/session-views.js';
import { sessionRows } from '../session/sessions.projection.js';
import { endOf, numbered, spansUpTo, startOfLast } from './branches.js';
import { branchesOf } from './branches.projection.js';
import { segmentRows } from './segments.projection.js';

/**
 * A session's own entries are the events of one stream, read as they are. A fork's transcript is
 * the segments that it inherited followed by its own entries, so forking copies nothing.
 */
export const TRANSCRIPT = 'transcript';

const PAGE_BYTES = 1024 * 1024;

export async function addEntries(
  tx: Transaction,
  sessionId: string,
  entries: Entry[],
): Promise<void> {
  const envelopes = await tx.log(
    TRANSCRIPT,
    sessionId,
    entries.map((entry) => create(EntryAddedSchema, { entry })),
  );
  for (const [index, { version }] of envelopes.entries()) {
    const body = entries[index]?.body;
    if (body?.case === 'message') await noteUses(tx, sessionId, body.value, version);
  }
}

/** They may still be being read, in the same round trip. */
export async function addOutputEntries(
  tx: Transaction,
  sessionId: string,
  outputs: Promise<Output[]>,
): Promise<void> {
  const added = (value: Output): EntryAdded =>
    create(EntryAddedSchema, { entry: { body: { case: 'output', value } } });
  await tx.log(
    TRANSCRIPT,
    sessionId,
    outputs.then((all) => all.map(added)),
  );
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

export async function readTranscript(
  tx: Transaction,
  {
    sessionId,
    after,
    limit,
    branch,
    before = Infinity,
    last,
  }: Omit<ReadTranscriptRequest, '$typeName'>,
): Promise<TranscriptPage> {
  const page = create(TranscriptPageSchema);
  const [{ awaitedOriginId }, count, inherited, branches] = await Promise.all([
    sessionRow(tx, sessionId),
    ownEntryCount(tx, sessionId),
    // After the count: a branch that begins in between then begins after the entries that are counted.
    tx.sql.table(segmentRows).find({ tenantId: tx.tenantId, sessionId }, 'position'),
    branchesOf(tx, sessionId),
  ]);
  if (awaitedOriginId) return page;

  const own = spansUpTo(endOf(branch, branches, count), branches);

  let bytes = PAGE_BYTES;
  const spans = numbered(inherited, sessionId, own);
  let position = last === undefined || after > 0 ? after : startOfLast(spans, last, before);
  for (const { sourceId, skip, shift, ...span } of spans) {
    const length = Math.min(span.length, before - 1 - shift);
    const from = Math.max(skip, position - shift);
    if (from >= length) continue;
    const limits = { count: Math.min(length - from, limit - page.entries.length), bytes };
    const envelopes =
      limits.count > 0 && bytes > 0 ? await tx.stream(TRANSCRIPT, sourceId).read(from, limits) : [];
    for (const envelope of envelopes) {
      bytes -= envelope.payload?.value.length ?? 0;
      position = shift + envelope.version;
      page.entries.push(
        create(TranscriptEntrySchema, {
          seq: position,
          at: envelope.at,
          entry: entryIn(envelope),
          inherited: sourceId !== sessionId,
        }),
      );
    }
    page.more = from + envelopes.length < length;
    if (page.more) break;
  }
  return page;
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

function entryIn(envelope: Envelope): Entry {
  return present(unpack([EntryAddedSchema], envelope).entry, 'entry');
}
