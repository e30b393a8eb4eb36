import { eventually } from '@sessionboxer/testing';
import { WAIT } from '../client/api.js';
import { type ReadySnapshot, Session } from '../client/session.js';
import * as shapes from '../client/shapes.js';
import { ofSession, resourcesWith } from '../harness/docker.js';
import { hostBytes } from '../harness/host-disk.js';
import { say } from '../stand-ins/model-server.js';
import { AGENT_TRACES, bareStepsOf } from './bare-fork.js';
import { settleDisk } from './gauges.js';
import { proxyDownload } from './proxy-download.js';
import { median, timed } from './report.js';
import {
  type Bench,
  fill,
  MANY_ROUNDS,
  MB,
  repeat,
  withTranscript,
  type Workload,
} from './workload.js';

export const FORK_WORKLOADS = new Map<string, Workload>([
  ['claude', (bench) => besideBareSteps(bench, 'claude-code')],
  ['shell', (bench) => besideBareSteps(bench, 'shell')],
  ['large', ofLargeBox],
  ['transcript', ofLongTranscript],
  ['disk', tenForks],
  ['download', proxyDownload],
]);

interface Source {
  readonly origin: Session;
  readonly snapshot: ReadySnapshot;
}

/** A box with the standard files or a multiple of them, after one turn. */
async function sourceFor({ tenant, model }: Bench, agent: string, scale: number): Promise<Source> {
  const account = model.openAccount();
  account.on('Begin.', say('Begun.'));
  await tenant.setCredential('claude-code', account);
  const origin = await tenant.start({ agent });
  await fill(origin, scale);
  await origin.ask('Begin.');
  return { origin, snapshot: await origin.snapshot() };
}

/** From the API call until the fork is idle. */
async function forkMs({ origin, snapshot }: Source): Promise<number> {
  const [fork, ms] = await timed(() => origin.fork({ snapshotId: snapshot.id }));
  await fork.delete();
  await eventually(async () => {
    const { containers } = await resourcesWith(ofSession(fork.id));
    if (containers.length > 0) throw new Error("The fork's box is still there.");
  });
  return ms;
}

/** The two take turns, after one round that is not counted. */
async function medians(...both: (() => Promise<number>)[]): Promise<[number, number]> {
  const round = (): Promise<number[]> =>
    Array.fromAsync(both, (measure) => settleDisk().then(measure));
  await round();
  const rounds = await repeat(round, MANY_ROUNDS);
  const medianOf = (index: number): number => median(rounds.map((it) => it[index] ?? NaN));
  return [medianOf(0), medianOf(1)];
}

async function besideBareSteps(bench: Bench, agent: keyof typeof AGENT_TRACES): Promise<void> {
  bench.report.heading(`A fork of the standard box, with ${agent}`);
  const source = await sourceFor(bench, agent, 1);
  const bare = await bareStepsOf(source.origin, source.snapshot.image, AGENT_TRACES[agent]);
  bench.report.slower(
    'Against the bare steps',
    ...(await medians(() => forkMs(source), bare)),
    1.5,
  );
}

async function ofLargeBox(bench: Bench): Promise<void> {
  bench.report.heading('A fork of a box ten times the size');
  const [standard, large] = [
    await sourceFor(bench, 'shell', 1),
    await sourceFor(bench, 'shell', 10),
  ];
  const times = await medians(
    () => forkMs(large),
    () => forkMs(standard),
  );
  bench.report.slower('Against the standard box', ...times, 1.2);
}

async function ofLongTranscript({ tenant, report }: Bench): Promise<void> {
  report.heading('A fork with a transcript of 100,000 entries');
  const sourceWith = async (entries: number): Promise<Source> => {
    const origin = await withTranscript(tenant, entries);
    return { origin, snapshot: await origin.snapshot() };
  };
  const [short, long] = [await sourceWith(10), await sourceWith(100_000)];
  const times = await medians(
    () => forkMs(long),
    () => forkMs(short),
  );
  report.slower('Against one of 10', ...times, 1.2);
}

async function tenForks(bench: Bench): Promise<void> {
  bench.report.heading('Ten forks of the standard box, with Claude Code');
  const { origin, snapshot } = await sourceFor(bench, 'claude-code', 1);
  const before = await hostBytes();
  const request = { snapshotId: snapshot.id, forks: Array.from({ length: 10 }, () => ({})) };
  const answer = await origin.api.call('POST', `${origin.path}/fan-outs`, request, WAIT);
  const { items } = shapes.pageOf(shapes.session).parse(answer);
  const forks = items.map((item) => Session.started(origin.api, item));
  bench.report.atMost(
    'Disk for each',
    ((await hostBytes()) - before) / forks.length / MB,
    10,
    'MB',
  );
}
