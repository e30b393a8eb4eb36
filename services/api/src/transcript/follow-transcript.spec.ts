import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { Refusal, type TranscriptPage, TranscriptPageSchema } from '@sessionboxer/contracts';
import { followTranscript } from './follow-transcript.js';

const outage = new Refusal('unavailable', 'service_unavailable', 'It is restarting.');
const deleted = new Refusal('not_found', 'session_not_found', 'It was deleted.');

/** Each call sends so many pages of two entries, and then breaks off in that way. */
async function follow(
  after: number,
  calls: [pages: number, ending: Error][],
  signal = new AbortController().signal,
): Promise<number[]> {
  async function* watch(from: number): AsyncGenerator<TranscriptPage> {
    const [pages, ending] = calls.shift() ?? [0, new Error('One call too many.')];
    for (let seq = from; seq < from + 2 * pages; seq += 2) {
      yield create(TranscriptPageSchema, { entries: [{ seq: seq + 1 }, { seq: seq + 2 }] });
      yield create(TranscriptPageSchema);
    }
    throw ending;
  }
  const batches = await Array.fromAsync(followTranscript(watch, after, signal));
  return batches.flat().map(({ seq }) => seq);
}

describe('following a transcript', () => {
  it('gives each entry once across outages, until the session is deleted', async () => {
    const seqs = await follow(10, [
      [2, outage],
      [0, outage],
      [1, deleted],
    ]);
    expect(seqs).toEqual([11, 12, 13, 14, 15, 16]);
  });

  it.each([outage, deleted])('fails on $code before the first page', async (refusal) => {
    await expect(follow(0, [[0, refusal]])).rejects.toBe(refusal);
  });

  it('does not retry a fault', async () => {
    await expect(follow(0, [[1, new Error('A bug.')]])).rejects.toThrow('A bug.');
  });

  it('does not reconnect once it is interrupted', async () => {
    expect(await follow(0, [[1, outage]], AbortSignal.abort())).toEqual([1, 2]);
  });
});
