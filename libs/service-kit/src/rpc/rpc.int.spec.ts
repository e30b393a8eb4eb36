import { connect } from 'node:http2';
import { text } from 'node:stream/consumers';
import { createClient } from '@connectrpc/connect';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { BoxService, TouchService } from '@sessionboxer/contracts';
import { freePort, LOOPBACK } from '@sessionboxer/provision';
import { pino } from 'pino';
import { RpcServer } from './rpc-server.js';
import { ServiceConnection } from './service-connection.js';

async function freeAddress() {
  return { host: LOOPBACK, port: await freePort() };
}

describe('a call to another service', () => {
  const server = new RpcServer('token', pino({ level: 'silent' }), {
    service: 'test',
    seemsReady: () => true,
  });
  const asked = new Set();
  let address;
  let connection;

  beforeAll(async () => {
    server.serve(BoxService, { locateBox: ({ sessionId }) => (asked.add(sessionId), {}) });
    server.serve(TouchService, {
      async *watchTouches({ kind }) {
        yield { keys: [kind] };
      },
    });
    address = await freeAddress();
    await server.listen(address);
    connection = new ServiceConnection('test', [await freeAddress(), address], 'token');
  });
  afterAll(async () => {
    connection.close();
    await server.close();
  });

  it('arrives whole or not at all, at whatever step it is cancelled', async () => {
    const client = createClient(BoxService, connection);
    for (let steps = 0; steps < 200; steps++) {
      const cancel = new AbortController();
      const call = client.locateBox({ sessionId: 'whole' }, { signal: cancel.signal });
      for (let step = 0; step < steps / 4; step++)
        await (steps % 4 < 2 ? null : new Promise(process.nextTick));
      cancel.abort();
      await call.catch(() => undefined);
    }
    await client.locateBox({ sessionId: 'whole' });

    expect([...asked]).toEqual(['whole']);
  });

  it('for a stream, whose message never came, is cancelled and is no fault', async () => {
    const session = connect(`http://${address.host}:${address.port}`);
    const request = session.request({
      ':method': 'POST',
      ':path': `/${TouchService.typeName}/WatchTouches`,
      'content-type': 'application/connect+proto',
      authorization: 'Bearer token',
    });

    const answer = await text(request.end()).finally(() => session.close());

    expect(answer).toContain('"code":"canceled"');
  });

  it('for a stream passes over a replica that is not listening', async () => {
    const client = createClient(TouchService, connection);
    for (const kind of ['first', 'second'])
      expect(await Array.fromAsync(client.watchTouches({ kind }))).toMatchObject([
        { keys: [kind] },
      ]);
  });
});
