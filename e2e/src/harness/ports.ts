import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below the ports that systems give to outgoing connections, which could take that of a service
// while it restarts.
const FIRST_PORT = 20_000;
const LAST_PORT = 32_000;
const ATTEMPTS = 100;

const handedOut = new Set<number>();

export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canListen(port)) return port;
  }
  throw new Error(`No free port was found between ${FIRST_PORT} and ${LAST_PORT}.`);
}

export async function assertListening(port: number): Promise<void> {
  const socket = createConnection(port, LOOPBACK);
  await once(socket, 'connect');
  socket.destroy();
}

export async function assertFree(port: number): Promise<void> {
  if (!(await canListen(port))) throw new Error(`Port ${port} is in use.`);
}

async function canListen(port: number): Promise<boolean> {
  const server = createServer().listen(port, LOOPBACK);
  try {
    await once(server, 'listening');
  } catch {
    return false;
  }
  await once(server.close(), 'close');
  return true;
}
