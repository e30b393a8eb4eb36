import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { freePort, LOOPBACK, reservePort, whyNotFree } from './ports.js';

async function canAnotherProcessReserve(port) {
  const built = new URL('../../dist/system/ports.js', import.meta.url);
  const script = `import('${built}').then((it) => it.reservePort(${port})).then(console.log)`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--eval', script]);
  return stdout.includes('true');
}

describe('a free port', () => {
  it('is open to a server, but given to nobody else while that server starts', async () => {
    const port = await freePort();

    expect(await whyNotFree(LOOPBACK, port)).toBeUndefined();
    expect(await reservePort(port)).toBe(false);
    expect(await canAnotherProcessReserve(port)).toBe(false);
  });

  it('is never one on which something listens, and can be had once that has ended', async () => {
    const server = createServer().listen(0, LOOPBACK);
    await once(server, 'listening');
    const { port } = server.address();

    expect(await reservePort(port)).toBe(false);
    await once(server.close(), 'close');
    expect(await canAnotherProcessReserve(port)).toBe(true);
  });
});
