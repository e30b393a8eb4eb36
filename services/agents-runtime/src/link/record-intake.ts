import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { toBinary } from '@bufbuild/protobuf';
import { type Record as BoxRecord, RecordSchema } from '@sessionboxer/contracts';
import { Wakeup } from '@sessionboxer/event-store';

/** Of records that wait to be stored. Past it the link is not read, and the agent waits. */
const FULL_BYTES = 2 * 1024 * 1024;
const FULL_COUNT = 2_000;
/** A model sends a few letters at a time. The first go out at once, and the rest in bunches. */
const GATHER_MS = 40;
const IDLE_MS = 3_600_000;

/** Gathers a daemon's records into batches, and has them stored one batch at a time. */
export class RecordIntake {
  private waiting: BoxRecord[] = [];
  private waitingBytes = 0;
  private receivedThrough: number;
  private ended = false;
  private readonly arrival = new Wakeup();
  private readonly hurry = new Wakeup();
  private readonly room = new Wakeup();
  private readonly progress = new Set<Wakeup>();

  constructor(
    private storedThrough: number,
    private readonly store: (records: BoxRecord[]) => Promise<void>,
  ) {
    this.receivedThrough = storedThrough;
  }

  /** Ends when `records` does and all is stored. After a failure the intake is of no more use. */
  async run(records: AsyncIterable<BoxRecord>): Promise<void> {
    const storing = this.storeBatches().finally(() => this.end());
    const receiving = this.receive(records).finally(() => this.end());
    // A failure to store does not wait for the next record. A failure to receive stores the rest.
    receiving.catch(() => undefined);
    await storing;
    await receiving;
  }

  /** Returns once that record is stored, or after the time-out. */
  async reach(seq: number, timeoutMs: number): Promise<void> {
    const [wakeup, timeout] = [new Wakeup(), AbortSignal.timeout(timeoutMs)];
    this.progress.add(wakeup);
    while (this.storedThrough < seq && !this.ended && !timeout.aborted) {
      this.hurry.ring();
      await wakeup.wait(timeoutMs, timeout);
    }
    this.progress.delete(wakeup);
  }

  private async receive(records: AsyncIterable<BoxRecord>): Promise<void> {
    for await (const record of records) {
      // After a lost link the daemon repeats all that it had no acknowledgement for.
      if (record.seq <= this.receivedThrough) continue;
      this.receivedThrough = record.seq;
      this.waiting.push(record);
      this.waitingBytes += toBinary(RecordSchema, record).length;
      this.arrival.ring();
      if (record.fact.case !== 'output' || this.isFull()) this.hurry.ring();
      while (this.isFull() && !this.ended) await this.room.wait(IDLE_MS);
      if (this.ended) return;
    }
  }

  private async storeBatches(): Promise<void> {
    while (this.waiting.length > 0 || !this.ended) {
      const batch = this.waiting;
      const last = batch.at(-1);
      if (!last) {
        await this.arrival.wait(IDLE_MS);
        // Records that came in one read are taken in one by one.
        await nextLoopTurn();
        continue;
      }
      [this.waiting, this.waitingBytes] = [[], 0];
      this.room.ring();
      await this.store(batch);
      this.storedThrough = last.seq;
      for (const wakeup of this.progress) wakeup.ring();
      if (last.fact.case === 'output') await this.hurry.wait(GATHER_MS);
    }
  }

  private isFull(): boolean {
    return this.waitingBytes >= FULL_BYTES || this.waiting.length >= FULL_COUNT;
  }

  private end(): void {
    this.ended = true;
    for (const wakeup of [this.arrival, this.hurry, this.room, ...this.progress]) wakeup.ring();
  }
}
