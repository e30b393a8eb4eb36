import { warmStart } from '../system/warm-start.js';

warmStart({
  preload: () =>
    Promise.all([
      import('@modelcontextprotocol/sdk/server/mcp.js'),
      import('../system/sockets.js'),
      import('node:fs/promises'),
      import('node:net'),
    ]),
  run: async () => (await import('../desktop/mcp-server.js')).serveDesktop(),
});
