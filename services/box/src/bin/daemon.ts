import { loadAcpSdk } from '../agent/acp-sdk.js';
import { warmStart } from '../system/warm-start.js';

warmStart({
  preload: () =>
    Promise.all([
      loadAcpSdk(),
      import('node:crypto'),
      import('node:fs/promises'),
      import('node:net'),
      import('../agent/offer.js'),
      import('../link/journal.js'),
      import('../output/turn-output.js'),
      import('../questions/requests.js'),
    ]),
  run: async () => (await import('../daemon.js')).runDaemon(),
});
