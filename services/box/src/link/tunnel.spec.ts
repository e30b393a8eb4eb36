import { once } from 'node:events';
import type { ServerHttp2Stream } from 'node:http2';
import type { Server, Socket } from 'node:net';
import { text } from 'node:stream/consumers';

import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { LINK_ROUTES } from '@sessionboxer/link';

import { LocalLink } from '../testing/local-link.js';
import type { RuntimeEnd } from '../testing/runtime-end.js';
import { createTunnel } from './tunnel.js';

let local: LocalLink;
let tunnel: Server;

beforeEach(() => {
  local = new LocalLink();
  tunnel = createTunnel(local.link, LINK_ROUTES.model, 2);
});
afterEach(() => local.close());

const echo = { model: (stream: ServerHttp2Stream) => stream.pipe(stream) };
const read = (source: Socket | ServerHttp2Stream): Promise<string> =>
  text(source.iterator({ destroyOnReturn: false }));

async function openOne(): Promise<{
  runtime: RuntimeEnd;
  client: Socket;
  stream: ServerHttp2Stream;
}> {
  const { promise, resolve } = Promise.withResolvers<ServerHttp2Stream>();
  const runtime = await local.connect({ model: resolve });
  const client = await local.dial(tunnel);
  const stream = await promise;
  stream.write('.');
  await once(client, 'readable');
  client.read();
  return { runtime, client, stream };
}

describe('a tunnel', () => {
  it('still answers after the client has finished sending', async () => {
    const { client, stream } = await openOne();
    client.end('question');
    expect(await read(stream)).toBe('question');
    stream.end('answer');
    expect(await read(client)).toBe('answer');
  });

  it('still sends after the runtime has finished answering', async () => {
    const { client, stream } = await openOne();
    const received = read(stream);
    stream.end('answer');
    expect(await read(client)).toBe('answer');
    client.end('more');
    expect(await received).toBe('more');
  });

  it('resets the connection when its stream breaks', async () => {
    const { client, stream } = await openOne();
    stream.destroy(new Error('broken'));
    await expect(read(client)).rejects.toMatchObject({ code: 'ECONNRESET' });
  });

  it('resets the connection when the link is lost', async () => {
    const { runtime, client } = await openOne();
    runtime.drop();
    await expect(read(client)).rejects.toMatchObject({ code: 'ECONNRESET' });
  });

  it('breaks the stream when its connection is reset', async () => {
    const { client, stream } = await openOne();
    client.resetAndDestroy();
    await expect(once(stream, 'close')).rejects.toThrow('NGHTTP2_INTERNAL_ERROR');
  });

  it('lets a stream finish on a connection that is going away, and holds new ones', async () => {
    const { runtime, client, stream } = await openOne();
    const closed = once(runtime.session, 'close');
    runtime.goAway();
    const held = (await local.dial(tunnel)).end('held');
    await local.connect(echo);
    expect(await read(held)).toBe('held');

    client.end();
    stream.resume().end('finished');
    expect(await read(client)).toBe('finished');
    await closed;
  });

  it('lets a stream finish on a connection that a newer one replaced', async () => {
    const { client, stream } = await openOne();
    await local.connect(echo);
    expect(await read((await local.dial(tunnel)).end('new'))).toBe('new');
    stream.end('old');
    expect(await read(client)).toBe('old');
  });

  it('holds connections beyond its share of streams until one ends', async () => {
    const clients: Socket[] = [];
    for (const word of ['a', 'b', 'c', 'd', 'e'])
      clients.push((await local.dial(tunnel)).end(word));
    await local.connect(echo);
    expect(await Promise.all(clients.map(read))).toEqual(['a', 'b', 'c', 'd', 'e']);
  });
});
