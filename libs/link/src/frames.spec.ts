import { Readable } from 'node:stream';

import { describe, expect, it } from '@jest/globals';
import { HelloSchema } from '@sessionboxer/contracts';
import * as fc from 'fast-check';

import { encodeFrame, readFrames } from './frames.js';

const frameOf = (bootId: string): Uint8Array => encodeFrame(HelloSchema, { bootId });

async function read(chunks: Iterable<Uint8Array>, maxBytes = 1024): Promise<string[]> {
  const frames = await Array.fromAsync(readFrames(HelloSchema, Readable.from(chunks), maxBytes));
  return frames.map((frame) => frame.bootId);
}

describe('frames', () => {
  it('begin with their length, big-endian', () => {
    expect([...frameOf('a')]).toEqual([0, 0, 0, 3, 0x0a, 1, 0x61]);
  });

  it('arrive whole and in order, wherever the stream is cut', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.string()), fc.array(fc.nat()), async (texts, cuts) => {
        const bytes = Buffer.concat(texts.map(frameOf));
        const ends = cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b);
        const chunks = [...ends, bytes.length].map((end, i) => bytes.subarray(ends[i - 1], end));
        expect(await read(chunks)).toEqual(texts);
      }),
      { seed: 1 },
    );
  });

  it('may be empty, also at the end of the stream', async () => {
    expect(await read([frameOf(''), frameOf('')])).toEqual(['', '']);
  });

  it('may be exactly as large as the limit', async () => {
    expect(await read([frameOf('a')], 3)).toEqual(['a']);
  });

  it('are refused by their prefix alone when they are too large', async () => {
    await expect(read([Uint8Array.of(255, 255, 255, 255)])).rejects.toThrow(
      'A frame of 4294967295 bytes is over the limit of 1024.',
    );
  });

  it.each([2, 4, 6])('are refused when the stream ends after %i of 7 bytes', async (bytes) => {
    await expect(read([frameOf('a').subarray(0, bytes)])).rejects.toThrow('middle of a frame');
  });

  it('are refused when they do not decode', async () => {
    await expect(read([Uint8Array.of(0, 0, 0, 2, 0x0a, 9)])).rejects.toThrow();
  });
});
