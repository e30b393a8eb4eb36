import type { Duplex } from 'node:stream';
import { notePassing } from '@sessionboxer/buffers';
import { withDeadline } from '@sessionboxer/docker';
import { z } from 'zod';
import { FastPathUnavailable, HelperLost } from '../errors.js';
import type { Omissions } from '../model.js';

const SILENCE_LIMIT_MS = 10 * 60_000;
const NEWLINE = 0x0a;

export interface Note {
  readonly kind: string;
  readonly text: string;
}

export type Request = readonly (string | number)[];

const count = z.coerce.number();
const measure = z.object({ entries: count, diskBytes: count, contentBytes: count });

/** A layer's size. `diskBytes` is what its files take once they are unpacked. */
export type Measure = z.infer<typeof measure>;

export interface Layer extends Measure, Omissions {
  readonly archiveBytes: number;
  /** The tar archive. It can be read once. */
  readonly archive: AsyncIterable<Buffer>;
}

export function measureOf(notes: readonly Note[]): Measure {
  return measure.parse(Object.fromEntries(notes.map(({ kind, text }) => [kind, text])));
}

export function omissionsOf(notes: readonly Note[]): Omissions {
  return {
    warnings: notes.filter(({ kind }) => kind === 'warning').map(({ text }) => text),
    leftOut: notes.find(({ kind }) => kind === 'leftOut')?.text,
  };
}

/** One process of the native program, one request at a time. `native/wire.h` has the format. */
export class Conversation {
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Buffer = Buffer.alloc(0);
  private isRestarting = false;

  constructor(private readonly stream: Duplex) {
    this.chunks = stream[Symbol.asyncIterator]();
    // The next read reports it.
    stream.on('error', () => undefined);
  }

  get isOpen(): boolean {
    return !this.stream.destroyed;
  }

  close(): void {
    this.stream.destroy();
  }

  /** Waits until the program runs, and supplies its source if it has to be compiled first. */
  async greet(source: Buffer): Promise<void> {
    for await (const _needsSource of this.notes()) this.stream.write(source);
  }

  /** Frees all that a job held. Nobody waits for that: the next answer starts by skipping it. */
  restart(): void {
    if (this.isRestarting) return;
    this.send(['restart']);
    this.isRestarting = true;
  }

  ask(...request: Request): Promise<Note[]> {
    return Array.fromAsync(this.follow(...request));
  }

  follow(...request: Request): AsyncIterable<Note> {
    this.send(request);
    return this.notes();
  }

  async findMissing(paths: readonly string[]): Promise<Set<string>> {
    return new Set((await this.ask('missing', ...paths)).map(({ text }) => text));
  }

  async readFile(path: string): Promise<string> {
    const pieces: Buffer[] = [];
    for await (const frame of this.follow('read', path)) {
      for await (const piece of this.bytes(Number(frame.text))) pieces.push(piece);
    }
    return Buffer.concat(pieces).toString();
  }

  /** The program goes on with its request while `take` finishes. */
  async withLayer<T>(request: Request, take: (layer: Layer) => Promise<T>): Promise<T> {
    this.send(request);
    const notes: Note[] = [];
    while (notes.at(-1)?.kind !== 'archiveBytes') notes.push(await this.note());
    const archiveBytes = Number(notes.at(-1)?.text);
    const archive = this.frames(archiveBytes);
    const result = await take({
      ...measureOf(notes),
      ...omissionsOf(notes),
      archiveBytes,
      archive,
    });
    await Array.fromAsync(this.notes());
    return result;
  }

  private send(request: Request): void {
    const fields = request.map(String);
    if (fields.some((field) => /[\t\n]/.test(field))) {
      throw new FastPathUnavailable("The name of Docker's directory has a tab or a newline.");
    }
    this.stream.write(`${fields.join('\t')}\n`);
  }

  private async *notes(): AsyncGenerator<Note> {
    for (let note = await this.note(); note.kind !== 'ok'; note = await this.note()) yield note;
  }

  private async note(): Promise<Note> {
    while (!this.unread.includes(NEWLINE)) {
      this.unread = Buffer.concat([this.unread, await this.receive()]);
    }
    const line = this.take(this.unread.indexOf(NEWLINE) + 1).toString();
    const [kind = '', escaped = ''] = line.slice(0, -1).split('\t');
    const text = escaped.replace(/%[0-7][0-9A-F]/g, decodeURIComponent);
    if (kind === 'unavailable') throw new FastPathUnavailable(text);
    if (kind === 'failed') throw new Error(text);
    if (!this.isRestarting) return { kind, text };
    this.isRestarting = false;
    return this.note();
  }

  private async *frames(totalBytes: number): AsyncGenerator<Buffer> {
    for (let left = totalBytes; left > 0;) {
      const frameBytes = Number((await this.note()).text);
      yield* this.bytes(frameBytes);
      left -= frameBytes;
    }
  }

  private async *bytes(length: number): AsyncGenerator<Buffer> {
    for (let left = length; left > 0;) {
      if (this.unread.length === 0) this.unread = await this.receive();
      const piece = this.take(left);
      left -= piece.length;
      yield piece;
    }
  }

  private take(maxBytes: number): Buffer {
    const taken = this.unread.subarray(0, maxBytes);
    this.unread = this.unread.subarray(maxBytes);
    return taken;
  }

  private async receive(): Promise<Buffer> {
    const arrival = this.chunks.next().catch((cause: unknown) => {
      throw new HelperLost({ cause });
    });
    const next = await withDeadline(arrival, SILENCE_LIMIT_MS);
    if (next.done) throw new HelperLost();
    notePassing(next.value);
    return next.value;
  }
}
