import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { execStream, StdoutFilter } from './exec-stream.js';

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

  it('comes whole and without an error to a reader that begins after the connection has closed', async () => {
    const output = Buffer.from('all of it');
    await using server = createServer((peer) => peer.end(frame([1, output])));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const socket = connect(server.address().port, '127.0.0.1');
    const stream = await execStream({ exec: async () => ({ start: async () => socket }) }, []);
    await once(socket, 'close');

    const chunks = [];
    await finished(stream.on('data', (chunk) => chunks.push(chunk)));

    expect(Buffer.concat(chunks)).toEqual(output);
  });
});
