import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import type { ListenOptions, Server } from 'node:net';

import {
  DAEMON_HOST,
  GITHUB_SOCKET,
  LINK_ROUTES,
  MAX_LINK_STREAMS,
  MODEL_PORT,
  PROXY_PORT,
  RUN_DIR,
} from '@sessionboxer/link';

import { answerDials } from '../link/dials.js';
import { downloadAttachment } from '../link/download-attachment.js';
import { Journal } from '../link/journal.js';
import { Link } from '../link/link.js';
import { createTunnel } from '../link/tunnel.js';
import { McpRelay } from '../mcp/relay.js';
import { MCP_SOCKET } from '../system/sockets.js';
import { Box } from '../turns/box.js';
import { prepareAgentFolders } from '../workspace/agent-user.js';

// Shares of the link's streams, so that downloads never keep the model or the tools waiting.
const PROXY_STREAMS = (MAX_LINK_STREAMS * 5) / 8;
const MODEL_STREAMS = MAX_LINK_STREAMS / 4;
const GITHUB_STREAMS = MAX_LINK_STREAMS / 32;

async function listen(server: Server, options: ListenOptions): Promise<void> {
  await once(server.listen(options), 'listening');
  server.on('error', (error) => console.error(`A connection was not accepted: ${error.message}`));
}

async function listenOnSocket(server: Server, path: string): Promise<void> {
  rmSync(path, { force: true });
  await listen(server, { path });
  chmodSync(path, 0o666);
}

const journal = new Journal();
const box: Box = new Box(journal, (file, cancel) => downloadAttachment(link, file, cancel));
const link = new Link(journal, (orders) => box.obey(orders));

process.on('SIGTERM', () => void box.shutDown().finally(() => process.exit(0)));

prepareAgentFolders();
mkdirSync(RUN_DIR, { recursive: true });
chmodSync(RUN_DIR, 0o755);

const proxy = createTunnel(link, LINK_ROUTES.proxy, PROXY_STREAMS);
const model = createTunnel(link, LINK_ROUTES.model, MODEL_STREAMS);
await listen(proxy, { host: DAEMON_HOST, port: PROXY_PORT });
await listen(model, { host: DAEMON_HOST, port: MODEL_PORT });
await listenOnSocket(createTunnel(link, LINK_ROUTES.github, GITHUB_STREAMS), GITHUB_SOCKET);
await listenOnSocket(new McpRelay(link, journal).server, MCP_SOCKET);

// Last, because orders need all of the above.
answerDials((connection) => {
  void link.adopt(connection).then((reason) => console.error(`A link is over: ${reason}`));
});
