import { once } from 'node:events';
import { createConnection, createServer, type Socket } from 'node:net';
import { createClient } from '@connectrpc/connect';
import { afterEach, describe, expect, it } from '@jest/globals';
import { OTHER_REPLICA, Refusal, TurnService } from '@sessionboxer/contracts';
import { eventually } from '@sessionboxer/testing';
import { pino } from 'pino';
import { freeAddress } from '../testing/free-address.js';
import type { HostPort } from '../config/settings.js';
import { RpcServer } from './rpc-server.js';
import { ServiceConnection } from './service-connection.js';

let started = new AsyncDisposableStack();
afterEach(async () => {
  await started.disposeAsync();
  started = new AsyncDisposableStack();
});

/** It answers with its name, after `onCall`. */
async function replica(name: string, at?: HostPort, service = 'test') {
  const address = at ?? (await freeAddress());
  const state = { address, isReady: true, calls: 0, onCall: (): unknown => undefined };
  const server = new RpcServer('token', pino({ level: 'silent' }), {
    service,
    seemsReady: () => state.isReady,
  });
  const answer = async () => {
    state.calls++;
    await state.onCall();
    return { reply: name };
  };
  server.serve(TurnService, { getMessage: answer, sendMessage: answer });
  await server.listen(address);
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= server.close());
  started.defer(close);
  return Object.assign(state, { close });
}

/** The network in front of a replica, which can make it look killed or frozen. */
async function wireTo({ host, port }: HostPort) {
  const [address, sockets] = [await freeAddress(), new Set<Socket>()];
  let isFrozen = false;
  const server = createServer((near) => {
    const far = createConnection(port, host);
    for (const socket of [near, far]) sockets.add(socket.on('error', () => undefined));
    near.on('data', (bytes) => far.write(bytes));
    far.on('data', (bytes) => near.write(bytes));
    if (isFrozen) near.pause();
  });
  await once(server.listen(address.port, address.host), 'listening');
  const cut = () => sockets.forEach((socket) => socket.destroy());
  started.defer(() => (cut(), void server.close()));
  const freeze = (frozen: boolean) => {
    isFrozen = frozen;
    sockets.forEach((socket) => (frozen ? socket.pause() : socket.resume()));
  };
  return { address, cut, freeze };
}

function callerOf(addresses: HostPort[], resolve?: (name: string) => Promise<string[]>) {
  const connection = new ServiceConnection('test', addresses, 'token', resolve);
  started.defer(() => connection.close());
  const client = createClient(TurnService, connection);
  const options = { timeoutMs: 20_000 };
  const command = async () => (await client.sendMessage({}, options)).reply;
  return {
    command,
    read: async () => (await client.getMessage({}, options)).reply,
    whoAnswers: async () => [...new Set(await Array.fromAsync({ length: 6 }, command))].sort(),
  };
}

describe('a caller with a choice of replicas', () => {
  it('calls every address of a name, follows the name, and outlasts a failure of DNS', async () => {
    const { port } = await freeAddress();
    await replica('a', { host: '127.0.0.1', port });
    await replica('b', { host: '127.0.0.2', port });
    let listed: string[] | undefined = ['127.0.0.1'];
    let failures = 0;
    const caller = callerOf([{ host: 'sessions', port }], async () => {
      if (listed) return listed;
      throw new Error(`SERVFAIL ${++failures}`);
    });
    expect(await caller.whoAnswers()).toEqual(['a']);

    listed = ['127.0.0.2', '127.0.0.1'];
    await eventually(async () => expect(await caller.whoAnswers()).toEqual(['a', 'b']));
    listed = ['127.0.0.2'];
    await eventually(async () => expect(await caller.whoAnswers()).toEqual(['b']));
    listed = undefined;
    while (failures === 0) await caller.command();
    expect(await caller.whoAnswers()).toEqual(['b']);
  });

  it('loses and repeats no command while a replica stops and starts', async () => {
    const [a, b] = [await replica('a'), await replica('b')];
    const caller = callerOf([a.address, b.address]);
    let [answered, isDone] = [0, false];
    const load = Array.from({ length: 8 }, async () => {
      for (; !isDone; answered++) await caller.command();
    });
    await eventually(() => expect(a.calls).toBeGreaterThan(10));

    await a.close();
    const successor = await replica('a', a.address);
    await b.close();
    isDone = true;

    await Promise.all(load);
    expect(successor.calls).toBeGreaterThan(0);
    expect(a.calls + b.calls + successor.calls).toBe(answered);
  });

  it('passes over one that is not ready, unless there is no other', async () => {
    const [a, b] = [await replica('a'), await replica('b')];
    a.isReady = false;
    const caller = callerOf([a.address, b.address]);
    await eventually(async () => expect(await caller.whoAnswers()).toEqual(['b']));

    await b.close();

    expect(await caller.whoAnswers()).toEqual(['a']);
  });

  it('passes over one that is frozen, and goes back to it when it thaws', async () => {
    const [a, b] = [await replica('a'), await replica('b')];
    const wire = await wireTo(a.address);
    wire.freeze(true);
    const caller = callerOf([wire.address, b.address]);
    expect(await caller.whoAnswers()).toEqual(['b']);

    wire.freeze(false);

    await eventually(async () => expect(await caller.whoAnswers()).toEqual(['a', 'b']));
  });

  it('repeats a read that is cut off, and never a command', async () => {
    const [a, b] = [await replica('a'), await replica('b')];
    const wire = await wireTo(a.address);
    a.onCall = wire.cut;
    const caller = callerOf([wire.address, b.address]);

    while (a.calls === 0) expect(await caller.read()).toBe('b');
    [a.calls, b.calls] = [0, 0];
    const outcomes = [];
    while (a.calls === 0) outcomes.push(await caller.command().catch(({ code }) => code));

    expect(outcomes.at(-1)).toBe('service_unavailable');
    expect(a.calls + b.calls).toBe(outcomes.length);
  });

  it('waits for a box that is on its way from a replica that has left', async () => {
    const [a, b] = [await replica('a'), await replica('b')];
    const caller = callerOf([a.address, b.address]);
    await eventually(async () => expect(await caller.whoAnswers()).toEqual(['a', 'b']));
    await a.close();
    let refusals = 3;
    b.onCall = () => {
      if (refusals-- > 0) throw new Refusal('unavailable', OTHER_REPLICA, 'Not here.');
    };

    expect(await caller.command()).toBe('b');
  });

  it('passes over an address that has gone to another service', async () => {
    const [stranger, b] = [await replica('stranger', undefined, 'other'), await replica('b')];

    expect(await callerOf([stranger.address, b.address]).whoAnswers()).toEqual(['b']);
  });

  it('is refused if none can be reached', async () => {
    const caller = callerOf([await freeAddress(), await freeAddress()]);

    await expect(caller.read()).rejects.toMatchObject({ code: 'service_unavailable' });
  });
});
