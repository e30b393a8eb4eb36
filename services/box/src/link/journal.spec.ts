import { describe, expect, it } from '@jest/globals';
import { FromBoxSchema } from '@sessionboxer/contracts';
import { MAX_RECORD_BYTES, readFrames } from '@sessionboxer/link';

import { Journal } from './journal.js';

const fact = { case: 'startFailure', value: 'x'.repeat(1000) } as const;

function journalOf(records: number, capacityBytes?: number): Journal {
  const journal = new Journal(capacityBytes);
  for (let count = 0; count < records; count++) journal.append(fact);
  return journal;
}

function follower(journal: Journal): () => Promise<number | undefined> {
  const source = journal.follow(new AbortController().signal);
  const frames = readFrames(FromBoxSchema, source, MAX_RECORD_BYTES);
  return async () => {
    const { value } = await frames.next();
    return value?.frame.case === 'record' ? value.frame.value.seq : undefined;
  };
}

describe('the journal', () => {
  it('gives a follower what is not stored, then what is new', async () => {
    const journal = journalOf(3);
    journal.forgetThrough(2);
    const next = follower(journal);
    expect(await next()).toBe(3);
    const later = next();
    journal.append(fact);
    expect(await later).toBe(4);
  });

  it('skips what turns out to be stored while it is being sent', async () => {
    const journal = journalOf(5);
    const next = follower(journal);
    await next();
    journal.forgetThrough(4);
    expect(await next()).toBe(5);
  });

  it('keeps a record that was acknowledged before it existed', async () => {
    const journal = journalOf(1);
    journal.forgetThrough(100);
    journal.append(fact);
    expect(await follower(journal)()).toBe(2);
  });

  it('is full until enough is stored', async () => {
    const journal = journalOf(3, 2000);
    const room = journal.room();
    journal.forgetThrough(1);
    expect(journal.isFull).toBe(true);
    journal.forgetThrough(2);
    await room;
    expect(journal.isFull).toBe(false);
  });
});
