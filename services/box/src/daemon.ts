import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import type { ListenOptions, Server } from 'node:net';

import {
  BRIDGE_PORT,
  DAEMON_HOST,
  GITHUB_SOCKET,
  LINK_ROUTES,
  MODEL_PORT,
  PROXY_PORT,
  RUN_DIR,
  STREAM_SHARES,
} from '@sessionboxer/link';

import type { Desktop } from './desktop/display.js';
import { desktopStarter } from './desktop/starter.js';
import { guestSystem } from './guest/layout.js';
import { answerDials } from './link/dials.js';
import { downloadAttachment } from './link/download-attachment.js';
import { Journal } from './link/journal.js';
import { Link } from './link/link.js';
import { createTunnel } from './link/tunnel.js';
import { boxMachine } from './machine/box-machine.js';
import type { Machine } from './machine/machine.js';
import { McpRelay } from './mcp/relay.js';
import { DESKTOP_SOCKET, MCP_SOCKET } from './system/sockets.js';
import { Box } from './turns/box.js';
import { answerCall } from './workbench/calls.js';
import { Workbench } from './workbench/workbench.js';
import { prepareAgentFolders } from './workspace/agent-user.js';

async function listen(server: Server, options: ListenOptions): Promise<void> {
  await once(server.listen(options), 'listening');
  server.on('error', (error) => console.error(`A connection was not accepted: ${error.message}`));
}

async function listenOnSocket(server: Server, path: string): Promise<void> {
  rmSync(path, { force: true });
  await listen(server, { path });
  chmodSync(path, 0o666);
}

/** Most boxes have no guest, and are spared loading its part. */
async function provideMachine(): Promise<{ machine: Machine; desktop?: Desktop }> {
  const system = guestSystem();
  if (!system) return { machine: boxMachine() };
  const [{ Guest }, { GuestDesktop }, { createBridge }] = await Promise.all([
    import('./guest/guest.js'),
    import('./guest/guest-desktop.js'),
    import('./guest/bridge.js'),
  ]);
  await listen(createBridge(), { host: DAEMON_HOST, port: BRIDGE_PORT });
  const machine = new Guest(system);
  return { machine, desktop: new GuestDesktop(machine) };
}

export async function runDaemon(): Promise<void> {
  const { machine, desktop } = await provideMachine();
  const journal = new Journal();
  const box: Box = new Box(journal, machine, (file, cancel) =>
    downloadAttachment(link, file, cancel),
  );
  const workbench = new Workbench(machine, desktop);
  const link: Link = new Link(journal, {
    obey(orders) {
      box.obey(orders);
      workbench.obey(orders);
    },
    answer: (call) => void answerCall(link, workbench, call),
  });

  process.on('SIGTERM', () => void box.shutDown().finally(() => process.exit(0)));

  prepareAgentFolders();
  mkdirSync(RUN_DIR, { recursive: true });
  chmodSync(RUN_DIR, 0o755);

  const proxy = createTunnel(link, LINK_ROUTES.proxy, STREAM_SHARES.proxy);
  const model = createTunnel(link, LINK_ROUTES.model, STREAM_SHARES.model);
  await listen(proxy, { host: DAEMON_HOST, port: PROXY_PORT });
  await listen(model, { host: DAEMON_HOST, port: MODEL_PORT });
  await listenOnSocket(createTunnel(link, LINK_ROUTES.github, STREAM_SHARES.github), GITHUB_SOCKET);
  await listenOnSocket(new McpRelay(link, journal, () => machine.settled()).server, MCP_SOCKET);
  await listenOnSocket(desktopStarter(workbench.desktop), DESKTOP_SOCKET);

  // Last, because orders need all of the above.
  answerDials((connection) => {
    void link.adopt(connection).then((reason) => console.error(`A link is over: ${reason}`));
  });
}
