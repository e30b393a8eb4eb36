import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { RecordSchema } from '@sessionboxer/contracts';
import { eventually } from '@sessionboxer/testing';
import { RecordIntake } from './record-intake.js';

const record = (seq, value = 'x') =>
  create(RecordSchema, {
    seq,
    fact: { case: 'output', value: { piece: { case: 'text', value } } },
  });

async function* sending(seqs, then) {
  for (const seq of seqs) yield record(seq);
  await then?.();
}

function intakeFrom(storedThrough) {
  const stored = [];
  const intake = new RecordIntake(
    storedThrough,
    async (batch) => void stored.push(...batch.map(({ seq }) => seq)),
  );
  return { intake, stored };
}

describe('the intake of records', () => {
  it('stores each once, although the daemon repeats itself', async () => {
    const { intake, stored } = intakeFrom(2);
    await intake.run(sending([1, 2, 3, 4, 4, 3, 5]));

    expect(stored).toEqual([3, 4, 5]);
  });

  it('stores what came before a breach, and then reports it', async () => {
    const { intake, stored } = intakeFrom(0);

    await expect(
      intake.run(sending([1, 2], () => Promise.reject(new Error('junk')))),
    ).rejects.toThrow('junk');
    expect(stored).toEqual([1, 2]);
  });

  it('reports a failure to store without waiting for another record', async () => {
    const intake = new RecordIntake(0, () => Promise.reject(new Error('no database')));

    await expect(intake.run(sending([1], () => new Promise(() => undefined)))).rejects.toThrow(
      'no database',
    );
  });

  it('lets a caller wait for a record to be stored', async () => {
    const { intake, stored } = intakeFrom(0);
    const linkEnds = Promise.withResolvers();
    const reached = intake.reach(3, 3_600_000).then(() => [...stored]);
    const running = intake.run(sending([1, 2, 3], () => linkEnds.promise));

    expect(await reached).toEqual([1, 2, 3]);
    linkEnds.resolve();
    await running;
  });

  it('stops reading while storing lags', async () => {
    const mayStore = Promise.withResolvers();
    let read = 0;
    async function* flood() {
      while (read < 500) yield record(++read, 'x'.repeat(100_000));
    }
    const running = new RecordIntake(0, () => mayStore.promise).run(flood());

    // The flood needs no turn of the event loop, so one turn shows how far it can get.
    await new Promise(setImmediate);
    expect(read).toBeLessThan(50);
    mayStore.resolve();
    await eventually(() => expect(read).toBe(500));
    await running;
  });
});
