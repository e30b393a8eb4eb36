import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FileServer } from '../stand-ins/file-server.js';
import { ModelServer } from '../stand-ins/model-server.js';
import { freePort, LOOPBACK } from './ports.js';
import { Stack } from './stack.js';

export interface Rig {
  readonly stack: Stack;
  readonly model: ModelServer;
  readonly web: FileServer;
  /** Of a server that sends back whatever it gets. */
  readonly echoAddress: string;
}

/** A running stack with its stand-ins, for a program that is no test. */
export async function openRig(): Promise<Rig & AsyncDisposable> {
  await using started = new AsyncDisposableStack();
  const logs = await mkdtemp(join(tmpdir(), 'sessionboxer-logs-'));
  started.defer(() => rm(logs, { recursive: true }));
  process.env.SESSIONBOXER_TEST_LOGS = logs;
  const [model, web] = [new ModelServer(), new FileServer()];
  for (const server of [model, web]) {
    await server.listen();
    started.defer(() => server.close());
  }
  const echoPort = await freePort();
  const echo = createServer({ noDelay: true }, (socket) =>
    socket.on('error', () => undefined).pipe(socket),
  );
  echo.listen(echoPort, LOOPBACK).unref();
  const echoAddress = `${LOOPBACK}:${echoPort}`;
  const stack = await Stack.prepare({
    SESSIONBOXER_ALLOW_PRIVATE: `${model.address},${web.address},${echoAddress}`,
  });
  started.defer(() => stack.dispose());
  await stack.start();
  const running = started.move();
  return { stack, model, web, echoAddress, [Symbol.asyncDispose]: () => running.disposeAsync() };
}
