import { text } from 'node:stream/consumers';
import { create } from '@bufbuild/protobuf';
import { createClient, encodeBinaryHeader } from '@connectrpc/connect';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import {
  DoorSchema,
  newCaller,
  OTHER_REPLICA,
  Refusal,
  WorkbenchService,
} from '@sessionboxer/contracts';
import { IS_FULL } from '@sessionboxer/testing';
import { pino } from 'pino';
import { freeAddress } from '../testing/free-address.js';
import { headersFor } from './call.js';
import { PIPE_REQUEST_HEADER } from './pipes.js';
import { RpcServer } from './rpc-server.js';
import { ServiceConnection } from './service-connection.js';

describe('among replicas that each hold their own boxes', () => {
  const [servers, addresses] = [[], []];
  let connection;

  function open(sessionId, over = connection, signal = new AbortController().signal) {
    const request = encodeBinaryHeader(create(DoorSchema, { sessionId }), DoorSchema);
    const headers = { ...headersFor(newCaller('tenant')), [PIPE_REQUEST_HEADER]: request };
    return over.openPipe(DoorSchema.typeName, headers, signal);
  }

  beforeAll(async () => {
    for (const held of ['a', 'b']) {
      const server = new RpcServer('token', pino({ level: 'silent' }), {
        service: 'test',
        seemsReady: () => true,
      });
      const check = (sessionId) => {
        if (sessionId !== held) throw new Refusal('unavailable', OTHER_REPLICA, 'Not hére.');
      };
      server.serve(WorkbenchService, {
        getWorkbench: (it) => (check(it.sessionId), { panes: [held] }),
      });
      server.servePipes(DoorSchema, async ({ sessionId }, { tenantId }, offer) => {
        check(sessionId);
        const stream = offer.accept();
        stream.write(`${held} ${tenantId} `);
        stream.pipe(stream);
      });
      addresses.push(await freeAddress());
      await server.listen(addresses.at(-1));
      servers.push(server);
    }
    connection = new ServiceConnection('test', [...addresses, await freeAddress()], 'token');
  });
  afterAll(async () => {
    connection.close();
    await Promise.all(servers.map((server) => server.close()));
  });

  it('a pipe and a call find the holder, whichever is asked first', async () => {
    for (const box of ['a', 'a', 'a', 'b', 'b', 'b']) {
      expect(await text((await open(box)).end('bytes'))).toBe(`${box} tenant bytes`);
      const { panes } = await createClient(WorkbenchService, connection).getWorkbench({
        sessionId: box,
      });
      expect(panes).toEqual([box]);
    }
  });

  it('a pipe is refused if none holds the box, or without the token', async () => {
    const [known, stranger] = ['token', 'guess'].map(
      (token) => new ServiceConnection('test', addresses, token),
    );

    await expect(open('c', known)).rejects.toMatchObject({
      code: OTHER_REPLICA,
      message: 'Not hére.',
    });
    await expect(open('a', stranger)).rejects.toMatchObject({ code: 'service_unavailable' });
    for (const each of [known, stranger]) each.close();
  });

  it('a pipe outlasts any number of others that are cut', async () => {
    const kept = await open('a');
    for (let round = 0; round < (IS_FULL ? 12 : 1); round++)
      await Promise.all(Array.from({ length: 100 }, async () => (await open('a')).destroy()));

    expect(await text(kept.end('still'))).toBe('a tenant still');
  });

  it('a pipe ends with its signal', async () => {
    const leaving = new AbortController();
    const pipe = await open('a', connection, leaving.signal);

    leaving.abort();

    await expect(text(pipe)).rejects.toMatchObject({ name: 'AbortError' });
  });
});
