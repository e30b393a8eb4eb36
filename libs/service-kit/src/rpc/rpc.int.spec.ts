import { once } from 'node:events';
import { connect, constants, createServer } from 'node:http2';
import { text } from 'node:stream/consumers';
import { createClient } from '@connectrpc/connect';
import { createConnectTransport, createGrpcTransport } from '@connectrpc/connect-node';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { BoxService, Refusal, TouchService, TurnService } from '@sessionboxer/contracts';
import { eventually } from '@sessionboxer/testing';
import { pino } from 'pino';
import { freeAddress } from '../testing/free-address.js';
import { RpcServer } from './rpc-server.js';
import { ServiceConnection } from './service-connection.js';

const HOUR_MS = 3_600_000;

describe('a call to another service', () => {
  const server = new RpcServer('token', pino({ level: 'silent' }), {
    service: 'test',
    seemsReady: () => true,
  });
  const asked = new Set();
  const waiting = [];
  let address;
  let connection;

  beforeAll(async () => {
    server.serve(BoxService, { locateBox: ({ sessionId }) => (asked.add(sessionId), {}) });
    server.serve(TurnService, {
      sendMessage({ text }) {
        if (text === 'refuse') throw new Refusal('conflict', 'busy', 'Später.', 'text');
        if (text === 'fail') throw new Error('A secret detail');
        return { reply: text };
      },
      getMessage: (_request, { signal }) => (waiting.push(signal), once(signal, 'abort')),
    });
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

  it('carries a long message, a refusal as it was made, and no detail of a fault', async () => {
    const client = createClient(TurnService, connection);
    const long = 'ä'.repeat(2_000_000);

    expect((await client.sendMessage({ text: long })).reply).toBe(long);
    await expect(client.sendMessage({ text: 'refuse' })).rejects.toMatchObject({
      kind: 'conflict',
      code: 'busy',
      message: 'Später.',
      field: 'text',
    });
    await expect(client.sendMessage({ text: 'fail' })).rejects.toMatchObject({
      rawMessage: 'SendMessage failed',
    });
  });

  it('tells its handler when it is cancelled, and when its time is up', async () => {
    const [client, cancel] = [createClient(TurnService, connection), new AbortController()];
    const cancelled = client.getMessage({}, { signal: cancel.signal }).catch((error) => error);
    await eventually(() => expect(waiting).toHaveLength(1));
    expect(waiting[0].aborted).toBe(false);
    cancel.abort();

    const timers = jest.spyOn(globalThis, 'setTimeout');
    const late = client.getMessage({}, { timeoutMs: HOUR_MS });
    await eventually(() => expect(waiting).toHaveLength(2));
    const [expire] = timers.mock.calls.find(([, ms]) => ms === HOUR_MS);
    timers.mockRestore();
    expire();

    await expect(late).rejects.toThrow('timed out');
    expect(await cancelled).toMatchObject({ code: 'service_unavailable' });
    await eventually(() => expect(waiting.map(({ aborted }) => aborted)).toEqual([true, true]));
  });

  it.each([createConnectTransport, createGrpcTransport])(
    'may come from a standard client, but only with the token (%#)',
    async (createTransport) => {
      const baseUrl = `http://${address.host}:${address.port}`;
      const client = createClient(
        TurnService,
        createTransport({ baseUrl, httpVersion: '2', idleConnectionTimeoutMs: 100 }),
      );
      const send = (token) =>
        client.sendMessage({ text: 'hello' }, { headers: { authorization: `Bearer ${token}` } });

      expect(await send('token')).toMatchObject({ reply: 'hello' });
      await expect(send('other')).rejects.toThrow('SESSIONBOXER_INTERNAL_TOKEN differs');
    },
  );

  it.each([constants.NGHTTP2_NO_ERROR, constants.NGHTTP2_CANCEL])(
    'never takes half an answer for a whole one (reset %i)',
    async (code) => {
      const at = await freeAddress();
      const cutter = createServer().on('stream', (stream) => {
        stream.on('error', () => undefined).respond({ ':status': 200, 'message-bytes': 10 });
        stream.resume().close(code);
      });
      await once(cutter.listen(at.port, at.host), 'listening');
      const cut = new ServiceConnection('test', [at], 'token');

      await expect(createClient(TurnService, cut).sendMessage({})).rejects.toThrow('cut off');
      cut.close();
      cutter.close();
    },
  );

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
