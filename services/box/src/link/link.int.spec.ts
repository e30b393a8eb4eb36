import { afterEach, describe, expect, it } from '@jest/globals';
import { DAEMON_HOST, KIT, MODEL_PORT, PROXY_PORT } from '@sessionboxer/link';

import { TestBox } from '../testing/test-box.js';

afterEach(() => TestBox.removeAll());

describe('the link over docker exec', () => {
  it('carries bulk both ways at once, on both ports', async () => {
    const box = await TestBox.ready(
      {},
      { proxy: (stream) => stream.pipe(stream), model: (stream) => stream.pipe(stream) },
    );
    const client = (port: number): string =>
      `head -c 100000000 /dev/zero | ${KIT.node} -e "` +
      `process.stdin.pipe(net.connect(${port}, '${DAEMON_HOST}')).pipe(process.stdout)" | wc -c`;
    const counts = await box.sh(`${client(PROXY_PORT)} & ${client(MODEL_PORT)}; wait`);
    expect(counts).toBe('100000000\n100000000\n');
  });

  it('leaves no process behind, however a connection ends', async () => {
    const box = await TestBox.ready();
    box.link.drop();
    (await box.connect()).goAway();
    await box.connect();
    await box.connect();
    const dials = `$(pgrep -cf '^/bin/sh -c .*kill -STOP')`;
    expect(await box.sh(`until [ ${dials} = 1 ]; do sleep 0.02; done; echo one`)).toBe('one\n');
  });
});
