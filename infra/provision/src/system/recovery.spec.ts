import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { Progress } from '../progress.js';
import { lockDirectory, lockHolders } from './lock.js';
import { writePrivate } from './private-file.js';
import { saveRecord, stopRecordedProcesses } from './process-records.js';
import { findProcess, isRunning, type ProcessIdentity } from './process-table.js';

let stateDir: string;
const children: ChildProcess[] = [];

beforeEach(() => {
  stateDir = mkdtempSync(join(tmpdir(), 'state-'));
});

afterEach(() => {
  for (const child of children.splice(0)) child.kill('SIGKILL');
  rmSync(stateDir, { recursive: true });
});

function runningProcess(): ProcessIdentity {
  const child = spawn('cat', { detached: true });
  children.push(child);
  const found = findProcess(child.pid ?? -1);
  if (!found) throw new Error('cat did not start.');
  return found;
}

function record(name: string, order: number, { pid, started }: ProcessIdentity): void {
  saveRecord(stateDir, { name, order, pid, started, stopSignal: 'SIGTERM', stopTimeoutMs: 5_000 });
}

describe('the lock on a state directory', () => {
  it('is refused while another process holds it, and names that process', () => {
    const { pid, started } = runningProcess();
    writePrivate(join(stateDir, 'lock', String(pid)), started);
    expect(() => lockDirectory(stateDir)).toThrow(`as process ${pid}`);
    expect(lockHolders(stateDir)).toEqual([pid]);
  });

  it('is not held by a process that only has the pid of an earlier holder', () => {
    writePrivate(join(stateDir, 'lock', String(runningProcess().pid)), 'an earlier boot');
    const release = lockDirectory(stateDir);
    expect(lockHolders(stateDir)).toEqual([process.pid]);
    release();
    expect(lockHolders(stateDir)).toEqual([]);
  });
});

describe('a start after a crash', () => {
  it('stops what was left running, the latest first', async () => {
    const [server, service] = [runningProcess(), runningProcess()];
    record('postgres', 0, server);
    record('sessions', 1, service);
    const said: string[] = [];

    await stopRecordedProcesses(stateDir, new Progress((line) => said.push(line)));

    expect([server, service].filter(isRunning)).toEqual([]);
    expect(said).toEqual([expect.stringMatching('sessions'), expect.stringMatching('postgres')]);
    expect(readdirSync(join(stateDir, 'run'))).toEqual([]);
  });

  it('spares a process that only has a recorded pid', async () => {
    const stranger = runningProcess();
    record('postgres', 0, { pid: stranger.pid, started: 'an earlier boot' });

    await stopRecordedProcesses(stateDir, new Progress(() => undefined));

    expect(isRunning(stranger)).toBe(true);
  });
});
