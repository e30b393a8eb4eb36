import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { StdoutFilter } from './exec-stream.js';

function frame([channel, body]) {
  const header = Buffer.of(channel, 0, 0, 0, 0, 0, 0, 0);
  header.writeUInt32BE(body.length, 4);
  return Buffer.concat([header, body]);
}

describe("an exec's output", () => {
  it('is its standard output alone, wherever the chunks are cut', async () => {
    const frames = fc.array(fc.tuple(fc.constantFrom(1, 2), fc.uint8Array()));
    await fc.assert(
      fc.asyncProperty(frames, fc.integer({ min: 1, max: 30 }), async (sent, size) => {
        const bytes = Buffer.concat(sent.map(frame));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );

        expect(await buffer(Readable.from(chunks).pipe(new StdoutFilter()))).toEqual(
          Buffer.concat(sent.filter(([channel]) => channel === 1).map(([, body]) => body)),
        );
      }),
    );
  });
});
