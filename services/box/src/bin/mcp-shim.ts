import { warmStart } from '../system/warm-start.js';

warmStart({
  preload: () => import('node:net'),
  async run() {
    const [{ joinStdio }, { MCP_SOCKET }] = await Promise.all([
      import('../system/join-stdio.js'),
      import('../system/sockets.js'),
    ]);
    await joinStdio({ path: MCP_SOCKET });
  },
});
