import { Readable } from 'node:stream';

import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';

import { OVERLONG, readLines } from './lines.js';

function read(text: string, chunkBytes: number, maxBytes: number): Promise<unknown[]> {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, index) =>
    bytes.subarray(index * chunkBytes, (index + 1) * chunkBytes),
  );
  return Array.fromAsync(readLines(Readable.from(chunks), maxBytes));
}

describe('lines', () => {
  it('are each whole or marked as overlong, wherever the stream is cut', async () => {
    const line = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\0') });
    await fc.assert(
      fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 40 }), async (lines, size) => {
        expect(await read(lines.join('\n'), size, 12)).toEqual(
          lines.filter(Boolean).map((text) => (Buffer.byteLength(text) > 12 ? OVERLONG : text)),
        );
      }),
      { seed: 1 },
    );
  });
});
