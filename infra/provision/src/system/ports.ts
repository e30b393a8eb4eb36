import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { reasonOf, SetupError } from '../setup-error.js';

export const LOOPBACK = '127.0.0.1';

// Below the range from which systems number outgoing connections, one of which could otherwise
// take the port between our check and the server's start.
const PRIVATE_PORTS = { from: 20_000, below: 32_000 };
const PORT_ATTEMPTS = 200;
const ANSWER_TIMEOUT_MS = 5_000;

/** No other caller gets it while this process lives, even when its server is not listening. */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < PORT_ATTEMPTS; attempt++) {
    const port = randomInt(PRIVATE_PORTS.from, PRIVATE_PORTS.below);
    if (await reservePort(port)) return port;
  }
  throw new SetupError(`Found no free port on ${LOOPBACK}. Is the loopback interface up?`);
}

/** The UDP port of the same number is the lock: every process sees it, and it ends with ours. */
export async function reservePort(port: number): Promise<boolean> {
  const lock = createSocket('udp4').bind(port, LOOPBACK);
  const isLocked = await once(lock, 'listening').then(Boolean, () => false);
  const isReserved = isLocked && (await whyNotFree(LOOPBACK, port)) === undefined;
  if (isReserved) lock.unref();
  else lock.close();
  return isReserved;
}

export async function whyNotFree(host: string, port: number): Promise<string | undefined> {
  const server = createServer().listen(port, host);
  try {
    await once(server, 'listening');
  } catch (error) {
    return reasonOf(error);
  }
  await server[Symbol.asyncDispose]();
  return undefined;
}

/** Rejects if nothing listens there. */
export async function acceptsConnections(host: string, port: number): Promise<void> {
  const socket = connect({ host, port, signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
  try {
    await once(socket, 'connect');
  } finally {
    socket.destroy();
  }
}

/** An open port proves little: Docker accepts connections before the server in a container does. */
export async function firstAnswer(port: number, request: string | Buffer): Promise<Buffer> {
  const socket = connect({ host: LOOPBACK, port, signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
  socket.write(request);
  for await (const chunk of socket) if (Buffer.isBuffer(chunk)) return chunk;
  throw new Error('The connection closed without an answer.');
}
