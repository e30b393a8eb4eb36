import { homedir } from 'node:os';
import { Readable } from 'node:stream';

import { ndJsonStream } from '@agentclientprotocol/sdk';

import { createShellAgent } from '../shell/shell-agent.js';

// A write is done only when it has left this process, so that a tool call cannot overtake it.
const stdout = new WritableStream<Uint8Array>({
  write: (bytes) => new Promise((resolve) => process.stdout.write(bytes, () => resolve())),
});
const connection = createShellAgent(`${homedir()}/.shell-agent`).connect(
  ndJsonStream(stdout, Readable.toWeb(process.stdin)),
);
// Closing aborts an open prompt, which kills its command.
process.on('SIGTERM', () => connection.close());
await connection.closed;
process.exit(0);
