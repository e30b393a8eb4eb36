import { EventEmitter, once } from 'node:events';
import { setImmediate as nextLoopTurn } from 'node:timers/promises';

import type { MessageInitShape } from '@bufbuild/protobuf';
import { FromBoxSchema, type RecordSchema, type ReportSchema } from '@sessionboxer/contracts';
import { encodeFrame } from '@sessionboxer/link';

export type Fact = NonNullable<MessageInitShape<typeof RecordSchema>['fact']>;
export type News = NonNullable<MessageInitShape<typeof ReportSchema>['news']>;

const CAPACITY_BYTES = 32 * 1024 * 1024;
/** Roughly what the heap spends on a record besides its bytes, so that tiny ones count too. */
const RECORD_OVERHEAD_BYTES = 256;
const MAX_SETTLING_ROUNDS = 16;

/** The records of this boot that the runtime has not stored yet, each encoded as its frame. */
export class Journal {
  private readonly frames = new Map<number, Uint8Array>();
  private readonly events = new EventEmitter<{ appended: []; freed: [] }>();
  private heldBytes = 0;
  private storedSeq = 0;
  private newestSeq = 0;

  constructor(private readonly capacityBytes = CAPACITY_BYTES) {}

  get isFull(): boolean {
    return this.heldBytes >= this.capacityBytes;
  }

  /** Never refuses. The bound holds because whoever reads the agent's output waits for `room`. */
  append(fact: Fact): void {
    const seq = ++this.newestSeq;
    const frame = encodeFrame(FromBoxSchema, { frame: { case: 'record', value: { seq, fact } } });
    this.frames.set(seq, frame);
    this.heldBytes += frame.length + RECORD_OVERHEAD_BYTES;
    this.events.emit('appended');
  }

  report(news: News): void {
    this.append({ case: 'report', value: { news } });
  }

  async room(): Promise<void> {
    while (this.isFull) await once(this.events, 'freed');
  }

  forgetThrough(seq: number): void {
    for (const [heldSeq, frame] of this.frames) {
      if (heldSeq > seq) break;
      this.frames.delete(heldSeq);
      this.heldBytes -= frame.length + RECORD_OVERHEAD_BYTES;
      this.storedSeq = heldSeq;
    }
    this.events.emit('freed');
  }

  /** Yields every frame that is held and then each new one. Throws when the signal aborts. */
  async *follow(signal: AbortSignal): AsyncGenerator<Uint8Array, never, undefined> {
    for (let sentSeq = 0; ;) {
      signal.throwIfAborted();
      const seq = Math.max(sentSeq, this.storedSeq) + 1;
      const frame = this.frames.get(seq);
      if (frame) {
        sentSeq = seq;
        yield frame;
      } else {
        await once(this.events, 'appended', { signal });
      }
    }
  }

  /**
   * The newest record's number, once what the agent has already written has been read. Its words
   * and its MCP calls come by different pipes, so a call can overtake the words before it.
   */
  async settledSeq(): Promise<number> {
    for (let round = 0; round < MAX_SETTLING_ROUNDS; round++) {
      const before = this.newestSeq;
      // Only the second is sure to come after the event loop has polled the pipes again.
      await nextLoopTurn();
      await nextLoopTurn();
      if (this.newestSeq === before) break;
    }
    return this.newestSeq;
  }
}
