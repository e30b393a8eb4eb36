// The one way from the guest to the MCP servers in the box. A connection names its server in its
// first line, and is then that server's standard input and output.
import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';

import { DESKTOP_MCP, DESKTOP_MCP_COMMAND, SESSIONBOXER_MCP, splice } from '@sessionboxer/link';

import { leaveToClose } from '../system/errors.js';
import { MCP_SOCKET } from '../system/sockets.js';
import { spawnAsAgent } from '../workspace/agent-user.js';

const MAX_CONNECTIONS = 16;
const MAX_NAME_BYTES = 64;
const NAME_WITHIN_MS = 60_000;

export type Servers = ReadonlyMap<string, (connection: Socket) => void>;

const OWN_SERVERS: Servers = new Map([
  [SESSIONBOXER_MCP.name, (it) => splice(it, connect({ path: MCP_SOCKET, allowHalfOpen: true }))],
  [DESKTOP_MCP.name, serveDesktop],
]);

export function createBridge(servers = OWN_SERVERS): Server {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (connection) => {
    connection.on('error', leaveToClose);
    const refuse = (): void => void connection.destroy();
    readName(connection).then((name) => (servers.get(name) ?? refuse)(connection), refuse);
  });
  server.maxConnections = MAX_CONNECTIONS;
  return server;
}

/** Byte by byte, so that what follows is left for the server. */
async function readName(connection: Socket): Promise<string> {
  const ended = new AbortController();
  connection.once('end', () => ended.abort());
  const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(NAME_WITHIN_MS)]);
  let name = '';
  while (name.length < MAX_NAME_BYTES) {
    const byte: unknown = connection.read(1);
    if (!Buffer.isBuffer(byte)) await once(connection, 'readable', { signal });
    else if (byte.toString() === '\n') break;
    else name += byte.toString();
  }
  return name;
}

function serveDesktop(connection: Socket): void {
  const server = spawnAsAgent(DESKTOP_MCP_COMMAND, {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  server.on('error', () => connection.destroy()).on('close', () => connection.destroySoon());
  // It ends with its input, and finishes a recording first.
  connection.on('close', () => server.stdin?.end());
  if (server.stdin) connection.pipe(server.stdin.on('error', leaveToClose));
  server.stdout?.pipe(connection);
}
