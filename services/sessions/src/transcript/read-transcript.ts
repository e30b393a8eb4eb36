import { create } from '@bufbuild/protobuf';
import {
  type Envelope,
  LIMITS,
  type ReadTranscriptRequest,
  type TranscriptEntry,
  TranscriptEntrySchema,
  type TranscriptPage,
  TranscriptPageSchema,
} from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { sessionRow } from '../session/session-views.js';
import { endOf, numbered, spansUpTo, startOfLast } from './branches.js';
import { branchesOf } from './branches.projection.js';
import { segmentRows } from './segments.projection.js';
import { entryIn, ownEntryCount, TRANSCRIPT } from './transcript-store.js';

const PAGE_BYTES = 1024 * 1024;

/** The end of a session's own stream: all that is added later follows it, whatever the branch. */
export interface Tail {
  readonly version: number;
  readonly shift: number;
}

export interface Reading {
  readonly page: TranscriptPage;
  /** Set if the page has reached it. */
  readonly tail?: Tail;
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
): Promise<Reading> {
  const page = create(TranscriptPageSchema);
  const [{ awaitedOriginId }, count, inherited, branches] = await Promise.all([
    sessionRow(tx, sessionId),
    ownEntryCount(tx, sessionId),
    // After the count: a branch that begins in between then begins after the entries that are counted.
    tx.sql.table(segmentRows).find({ tenantId: tx.tenantId, sessionId }, 'position'),
    branchesOf(tx, sessionId),
  ]);
  if (awaitedOriginId) return { page };

  const own = spansUpTo(endOf(branch, branches, count), branches);

  let bytes = PAGE_BYTES;
  const spans = numbered(inherited, sessionId, own);
  const position = last === undefined || after > 0 ? after : startOfLast(spans, last, before);
  for (const { sourceId, skip, shift, ...span } of spans) {
    const length = Math.min(span.length, before - 1 - shift);
    const from = Math.max(skip, position - shift);
    if (from >= length) continue;
    const limits = { count: Math.min(length - from, limit - page.entries.length), bytes };
    const envelopes =
      limits.count > 0 && bytes > 0 ? await tx.stream(TRANSCRIPT, sourceId).read(from, limits) : [];
    bytes -= bytesOf(envelopes);
    page.entries.push(...envelopes.map((it) => shown(it, shift, sourceId !== sessionId)));
    page.more = from + envelopes.length < length;
    if (page.more) return { page };
  }
  if (branch !== undefined || before !== Infinity) return { page };
  const shift = spans.at(-1)?.shift ?? 0;
  return { page, tail: { shift, version: Math.max(count, position - shift) } };
}

/** For a watcher that has seen all, in one round trip. A long backlog is left to `readTranscript`. */
export async function readPastTail(
  tx: Transaction,
  sessionId: string,
  { version, shift }: Tail,
): Promise<Reading> {
  const [envelopes, count] = await Promise.all([
    tx.stream(TRANSCRIPT, sessionId).read(version, { count: LIMITS.pageSize, bytes: PAGE_BYTES }),
    ownEntryCount(tx, sessionId),
    // It refuses a session that has been deleted.
    sessionRow(tx, sessionId),
  ]);
  const entries = envelopes.map((it) => shown(it, shift, false));
  const reached = version + entries.length;
  const page = create(TranscriptPageSchema, { entries, more: reached < count });
  return { page, tail: page.more ? undefined : { shift, version: reached } };
}

function shown(envelope: Envelope, shift: number, inherited: boolean): TranscriptEntry {
  const { version, at } = envelope;
  const entry = entryIn(envelope);
  return create(TranscriptEntrySchema, { seq: shift + version, at, entry, inherited });
}

function bytesOf(envelopes: readonly Envelope[]): number {
  return envelopes.reduce((sum, { payload }) => sum + (payload?.value.length ?? 0), 0);
}
