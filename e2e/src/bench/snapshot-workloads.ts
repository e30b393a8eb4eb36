import { eventually, queryAsOwner } from '@sessionboxer/testing';
import type { ReadySnapshot, Session } from '../client/session.js';
import { untilImagesAreGone } from '../harness/docker.js';
import { hostBytes } from '../harness/host-disk.js';
import { say, useTool } from '../stand-ins/model-server.js';
import { bareLoadMs, finishedArchive } from './bare-load.js';
import { MemoryGauge, plainCommitMs, recordBytes, untilHostIsSteady } from './gauges.js';
import { median, timed } from './report.js';
import {
  type Bench,
  fill,
  KB,
  MB,
  repeat,
  ROUNDS,
  STANDARD_FILES,
  type Workload,
} from './workload.js';

const SETTLE_MS = 600_000;

export const SNAPSHOT_WORKLOADS = new Map<string, Workload>([
  ['standard', (bench) => ofSize(bench, 1)],
  ['first', firstSnapshot],
  ['claude', withClaudeCode],
  ['turns', manyTurns],
  ['large', (bench) => ofSize(bench, 10)],
]);

const rewrite = (bytes: number): string => `head -c ${bytes} /dev/urandom > /workspace/changed`;

async function timedSnapshot(session: Session): Promise<{ ms: number; pausedMs: number }> {
  const [snapshot, ms] = await timed((): Promise<ReadySnapshot> => session.snapshot());
  if (snapshot.method !== 'incremental')
    throw new Error(`The method was ${snapshot.method ?? ''}.`);
  return { ms, pausedMs: snapshot.pausedMs ?? NaN };
}

async function storedBytes({ stack }: Bench, session: Session): Promise<number> {
  const total = async (): Promise<number> => (await hostBytes()) + (await recordBytes(stack));
  const before = await total();
  await session.snapshot();
  return (await total()) - before;
}

/** Each round is a turn, our snapshot straight after it, and then Docker's commit of the same box. */
async function compare(
  bench: Bench,
  session: Session,
  turn: () => Promise<unknown>,
): Promise<void> {
  const { report } = bench;
  await turn();
  await session.snapshot();
  const rounds = await repeat(async () => {
    await turn();
    return { ...(await timedSnapshot(session)), commitMs: await plainCommitMs(session) };
  });
  const commitMs = median(rounds.map((round) => round.commitMs));
  report.faster('Time', median(rounds.map(({ ms }) => ms)), commitMs, 15);
  report.faster('Time paused', median(rounds.map(({ pausedMs }) => pausedMs)), commitMs, 25);
  const stored = await repeat(() => turn().then(() => storedBytes(bench, session)));
  report.atMost('Stored', median(stored) / KB, 256, 'KB');
  report.atMost(
    'Stored, nothing changed',
    median(await repeat(() => storedBytes(bench, session))) / KB,
    32,
    'KB',
  );
}

async function ofSize(bench: Bench, scale: number): Promise<void> {
  const { tenant, report, stack } = bench;
  report.heading(`${200 * scale} MB in ${STANDARD_FILES * scale} files, 100 KB changed`);
  const session = await tenant.start();
  const emptyBytes = await hostBytes();
  await fill(session, scale);
  using memory = new MemoryGauge(stack);
  await compare(bench, session, () => session.ask(`$ ${rewrite(100 * KB)}`));
  report.atMost('Worker and helper', (await memory.peakBytes()) / MB, 400, 'MB');
  const [shown, held] = [(await session.view()).disk.totalBytes, (await hostBytes()) - emptyBytes];
  report.atMost('Error of the disk figure', (Math.abs(shown - held) / held) * 100, 10, '%');
}

/** Each side's image goes before the other side starts, so both follow one removal of as many files. */
async function firstSnapshot({ tenant, report }: Bench): Promise<void> {
  report.heading('The first snapshot of the standard box');
  const session = await tenant.start();
  await fill(session, 1);
  const archive = await finishedArchive(session, '/workspace');
  const rounds = await repeat(async () => {
    const ours = await timedSnapshot(session);
    await tenant.api.call('DELETE', `${session.path}/snapshots`);
    await untilImagesAreGone(session, SETTLE_MS);
    await untilHostIsSteady();
    return { ...ours, commitMs: await plainCommitMs(session), loadMs: await bareLoadMs(archive) };
  });
  const commitMs = median(rounds.map((round) => round.commitMs));
  report.faster('Time', median(rounds.map(({ ms }) => ms)), commitMs, 1);
  report.faster('Time paused', median(rounds.map(({ pausedMs }) => pausedMs)), commitMs, 10);
  const loadMs = median(rounds.map((round) => round.loadMs));
  const share = `${loadMs.toFixed(0)} ms: ${(loadMs / commitMs).toFixed(2)} of a commit`;
  report.note("Docker's load alone", share);
}

async function withClaudeCode(bench: Bench): Promise<void> {
  bench.report.heading('The standard box, with a turn of Claude Code');
  const account = bench.model.openAccount();
  await bench.tenant.setCredential('claude-code', account);
  const session = await bench.tenant.start({ agent: 'claude-code' });
  await fill(session, 1);
  let turns = 0;
  await compare(bench, session, () => {
    const prompt = `Make change ${++turns}.`;
    account.on(prompt, useTool('Bash', { command: rewrite(100 * KB) }), say('Done.'));
    return session.ask(prompt);
  });
}

async function manyTurns({ tenant, report, stack }: Bench): Promise<void> {
  const [turns, keep, turnBytes] = [300, 10, 5 * MB];
  report.heading(`${turns} turns that each rewrite 5 MB of the standard box, keeping ${keep}`);
  await tenant.changeSettings({ autoSnapshot: true, snapshotKeep: keep });
  const session = await tenant.start();
  const emptyBytes = await hostBytes();
  await fill(session, 1);
  const boxBytes = (await hostBytes()) - emptyBytes + turnBytes;

  const times: number[] = [];
  while (times.length < turns) {
    await session.ask(`$ ${rewrite(turnBytes)}`);
    const [, ms] = await timed(async () =>
      session.taken((await session.snapshots()).at(-1) ?? { id: '' }),
    );
    times.push(ms);
  }
  const aroundTheTenth = median(times.slice(7, 7 + ROUNDS));
  report.atMost('Last against tenth', median(times.slice(-ROUNDS)) / aroundTheTenth, 1.5, 'times');

  await eventually(async () => {
    const due =
      'SELECT FROM snapshots.merges_due UNION ALL SELECT FROM snapshots.snapshots WHERE job IS NOT NULL';
    if ((await queryAsOwner(stack.database.url, due)).length > 0)
      throw new Error('Merging has not settled.');
  }, SETTLE_MS);
  await untilHostIsSteady();
  const limitBytes = 2 * boxBytes + keep * turnBytes;
  report.atMost('Held once merged', ((await hostBytes()) - emptyBytes) / MB, limitBytes / MB, 'MB');
}
