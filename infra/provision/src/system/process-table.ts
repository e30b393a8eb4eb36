import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode } from '../setup-error.js';

/** A pid is reused, so only the pair names a process. */
export interface ProcessIdentity {
  readonly pid: number;
  readonly started: string;
}

export interface ProcessEntry extends ProcessIdentity {
  readonly parent: number;
  readonly group: number;
  readonly name: string;
}

const EXIT_POLL_MS = 50;
const KILL_TIMEOUT_MS = 10_000;

/** Zombies count as ended, here and below. */
export function listProcesses(): ProcessEntry[] {
  if (process.platform !== 'linux') return askPs('-A');
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => findProcess(Number(pid)) ?? []);
}

export function findProcess(pid: number): ProcessEntry | undefined {
  if (process.platform !== 'linux') return askPs('-p', String(pid))[0];
  try {
    const bootId = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return parseProcStat(readFileSync(`/proc/${pid}/stat`, 'utf8'), bootId);
  } catch (error) {
    if (['ENOENT', 'ESRCH', 'EPERM'].some((code) => hasCode(error, code))) return undefined;
    throw error;
  }
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return findProcess(pid)?.started === started;
}

/** Asks the process to end, and after `timeoutMs` kills it with the group that it leads. */
export async function stopProcess(
  target: ProcessIdentity,
  signal: 'SIGINT' | 'SIGTERM',
  timeoutMs: number,
): Promise<void> {
  if (!isRunning(target)) return;
  sendSignal(target.pid, signal);
  if (await endsWithin(target, timeoutMs)) return;
  sendSignal(-target.pid, 'SIGKILL');
  sendSignal(target.pid, 'SIGKILL');
  await endsWithin(target, KILL_TIMEOUT_MS);
}

/** A negative pid names a group. One that has just ended is no error. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH')) throw error;
  }
}

export function parseProcStat(line: string, bootId: string): ProcessEntry | undefined {
  // The name may itself hold spaces and parentheses.
  const nameEnd = line.lastIndexOf(')');
  const fields = line.slice(nameEnd + 2).split(' ');
  const [state, parent, group] = fields;
  const startTicks = fields[19];
  if (state === 'Z' || startTicks === undefined) return undefined;
  return {
    pid: Number.parseInt(line, 10),
    parent: Number(parent),
    group: Number(group),
    started: `${bootId}/${startTicks}`,
    name: line.slice(line.indexOf('(') + 1, nameEnd),
  };
}

const PS_LINE = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.+?\d\d:\d\d:\d\d \d{4})\s+(.*)$/;

export function parsePsLine(line: string): ProcessEntry | undefined {
  const [, pid, parent, group, state, started, name = ''] = PS_LINE.exec(line) ?? [];
  if (started === undefined || state?.startsWith('Z')) return undefined;
  return { pid: Number(pid), parent: Number(parent), group: Number(group), started, name };
}

function askPs(...selection: string[]): ProcessEntry[] {
  const columns = ['pid', 'ppid', 'pgid', 'state', 'lstart', 'comm'];
  const { stdout } = spawnSync('ps', [...selection, ...columns.flatMap((it) => ['-o', `${it}=`])], {
    encoding: 'utf8',
    env: { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' },
  });
  return stdout.split('\n').flatMap((line) => parsePsLine(line) ?? []);
}

async function endsWithin(target: ProcessIdentity, timeoutMs: number): Promise<boolean> {
  const deadlineMs = performance.now() + timeoutMs;
  while (isRunning(target)) {
    if (performance.now() > deadlineMs) return false;
    await delay(EXIT_POLL_MS);
  }
  return true;
}
