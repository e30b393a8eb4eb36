import type { Session } from '../client/session.js';
import { adminPathOf } from '../client/team.js';
import { Tenant } from '../client/tenant.js';
import { median, percentile, timed } from './report.js';
import type { Bench, Workload } from './workload.js';

const TURNS = 100;
const WARM_UP_TURNS = 20;
const FLOODED_SESSIONS = 4;
const READERS = 16;

export const FLOOD_WORKLOADS = new Map<string, Workload>([
  ['limited', (bench) => besideFlood(bench, 600)],
  ['unlimited', (bench) => besideFlood(bench, undefined)],
]);

async function turnTimes(session: Session, count: number): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count)
    times.push((await timed(() => session.ask('$ date +%N > changed')))[1]);
  return times;
}

/** Each of the flood's loops sends its next request as soon as it has an answer, whatever that is. */
async function besideFlood(
  { stack, tenant, report }: Bench,
  requestsPerMinute: number | undefined,
): Promise<void> {
  const session = await tenant.start({ autoSnapshot: true });
  const flooder = await Tenant.create(stack.operator);
  const boxes = await Array.fromAsync({ length: FLOODED_SESSIONS }, () => flooder.start());
  const adminPath = await adminPathOf(flooder.api);
  await stack.operator.call('PATCH', adminPath, { quotas: { requestsPerMinute } });
  await turnTimes(session, WARM_UP_TURNS);
  const alone = await turnTimes(session, TURNS);

  const ended = new AbortController();
  const flood = async (method: string, path: string): Promise<void> => {
    while (!ended.signal.aborted) await flooder.api.send(method, path);
  };
  const floods = [
    ...boxes.map(({ path }) => flood('POST', `${path}/snapshots`)),
    ...Array.from({ length: READERS }, () => flood('GET', '/v1/sessions')),
  ];
  const beside = await turnTimes(session, TURNS).finally(() => ended.abort());
  await Promise.all(floods);
  await stack.operator.call('PATCH', adminPath, { quotas: {} });
  await flooder.deleteSessions();

  const p95 = (times: number[]): string => percentile(times, 95).toFixed(0);
  report.heading(
    `${TURNS} turns with snapshots, beside a tenant with ${requestsPerMinute ?? 'unlimited'} requests a minute; p95 is ${p95(beside)} ms against ${p95(alone)} ms`,
  );
  report.slower('Against no flood', median(beside), median(alone), 2);
}
