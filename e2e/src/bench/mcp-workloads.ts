import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { execStream } from '@sessionboxer/docker';
import { MCP_SHIM_COMMAND } from '@sessionboxer/link';
import { z } from 'zod';
import { boxOf } from '../harness/docker.js';
import { Shim } from '../harness/mcp-shim.js';
import { median, percentile } from './report.js';
import type { Bench, Workload } from './workload.js';

const ROUND_TRIPS = new URL('../../src/bench/round-trips.mjs', import.meta.url);
const CALLS = 500;
const WAITS = 21;
const ARRIVAL_MS = 300;

export const MCP_WORKLOADS = new Map<string, Workload>([
  ['whoami', whoami],
  ['wait', wait],
]);

const timings = z.object({ bare: z.array(z.number()), whoami: z.array(z.number()) });

/** The bare trip is a line through the box's proxy to an echo server beside the runtime, and back. */
async function whoami({ tenant, echoAddress, report }: Bench): Promise<void> {
  const box = await boxOf(await tenant.start());
  const script = await readFile(ROUND_TRIPS, 'utf8');
  const command = [
    'node',
    '--input-type=module',
    '--eval',
    script,
    String(CALLS),
    echoAddress,
    ...MCP_SHIM_COMMAND,
  ];
  const { bare, whoami } = timings.parse(JSON.parse(await text(await execStream(box, command))));

  report.heading(
    `${CALLS} calls from inside a box; p95 is ${percentile(whoami, 95).toFixed(1)} ms against ${percentile(bare, 95).toFixed(1)} ms`,
  );
  report.slower('whoami against a bare trip', median(whoami), median(bare), 15);
}

/** Both are timed from the moment when the other session's command is let end. */
async function wait({ tenant, report }: Bench): Promise<void> {
  const [waiter, target] = [await tenant.start(), await tenant.start()];
  await target.ask('$ mkfifo /tmp/gate');
  const gate = await execStream(await boxOf(target), [
    'sh',
    '-c',
    'while read line; do echo > /tmp/gate; done',
  ]);
  using shim = await Shim.open(waiter);
  using events = await target.events();
  await events.readTurn();

  const rounds: [number, number][] = [];
  while (rounds.length < WAITS) {
    await shim.call('session_message', {
      id: target.id,
      text: '$ echo ready; cat /tmp/gate > /dev/null',
    });
    await events.readUntil(({ kind }) => kind === 'text');
    const endings = [shim.call('session_wait', { id: target.id }), events.readTurn()] as const;
    // Nothing outside shows when the call has begun to wait.
    await delay(ARRIVAL_MS);
    const startedAt = performance.now();
    const since = (): number => performance.now() - startedAt;
    gate.write('\n');
    rounds.push(await Promise.all([endings[0].then(since), endings[1].then(since)]));
  }
  gate.destroy();

  report.heading(`The end of another session's turn, ${WAITS} times`);
  report.slower(
    'Wait against live transcript',
    median(rounds.map(([ms]) => ms)),
    median(rounds.map(([, ms]) => ms)),
    1.5,
  );
}
