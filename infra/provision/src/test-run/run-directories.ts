import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasPrivateEngineData, removeEngineRuntime } from '../docker/private-engine.js';
import type { Progress } from '../progress.js';
import { lockHolders } from '../system/lock.js';
import { stopRecordedProcesses } from '../system/process-records.js';
import { containerdStateOf } from './containerd-engine.js';

export async function removeRunDirectory(stateDir: string, progress: Progress): Promise<void> {
  await stopRecordedProcesses(stateDir, progress);
  for (const engineDir of [containerdStateOf(stateDir), stateDir]) {
    if (hasPrivateEngineData({ stateDir: engineDir })) await removeEngineRuntime(engineDir);
  }
  await rm(stateDir, { recursive: true, force: true });
}

/** A run that was killed could not clean up, so the next one does. */
export async function removeAbandonedRuns(runsDir: string, progress: Progress): Promise<void> {
  if (!existsSync(runsDir)) return;
  for (const name of await readdir(runsDir)) {
    const stateDir = join(runsDir, name);
    // One that has started nothing may be about to take its lock.
    const abandoned = existsSync(join(stateDir, 'run')) && lockHolders(stateDir).length === 0;
    if (abandoned) await removeRunDirectory(stateDir, progress);
  }
}
