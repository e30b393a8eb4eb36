import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { reasonOf, SetupError } from '../setup-error.js';

export const LOOPBACK = '127.0.0.1';

// Below the range from which systems number outgoing connections, one of which could otherwise
// take the port between our check and the server's start.
const PRIVATE_PORTS = { from: 20_000, below: 32_000 };
const PORT_ATTEMPTS = 200;
const ANSWER_TIMEOUT_MS = 5_000;

const handedOut = new Set<number>();

export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < PORT_ATTEMPTS; attempt++) {
    const port = randomInt(PRIVATE_PORTS.from, PRIVATE_PORTS.below);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if ((await whyNotFree(LOOPBACK, port)) === undefined) return port;
  }
  throw new SetupError(`Found no free port on ${LOOPBACK}. Is the loopback interface up?`);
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
