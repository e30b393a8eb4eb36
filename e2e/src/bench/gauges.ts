import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { queryAsOwner } from '@sessionboxer/testing';
import { z } from 'zod';
import { boxOf, docker } from '../harness/docker.js';
import { hostBytes } from '../harness/host-disk.js';
import type { Stack } from '../harness/stack.js';
import { timed } from './report.js';

const STEADY_BYTES = 100_000;

/** Docker pauses the box throughout, so this is the baseline for both time and pause. */
export async function plainCommitMs(session: { id: string }): Promise<number> {
  const box = await boxOf(session);
  const [made, ms] = await timed((): Promise<unknown> => box.commit());
  await removeImage(z.object({ Id: z.string() }).parse(made).Id);
  return ms;
}

export async function removeImage(reference: string): Promise<void> {
  await docker.getImage(reference).remove();
  await settleDisk();
}

/** So that what is timed next, on either side, does not wait for the writes of the step before. */
export async function settleDisk(): Promise<void> {
  await promisify(execFile)('sync');
}

/** containerd removes an image's files only after Docker has stopped listing it. */
export async function untilHostIsSteady(): Promise<void> {
  for (let [before, now] = [Infinity, await hostBytes()]; before - now > STEADY_BYTES;)
    [before, now] = [now, await hostBytes()];
  await settleDisk();
}

/** The events and read models of the two services that a snapshot concerns. */
export async function recordBytes({ database }: Stack): Promise<number> {
  const tables = [
    'snapshots.events',
    'snapshots.checkpoints',
    'snapshots.snapshots',
    'snapshots.inbox',
    'sessions.events',
    'sessions.inbox',
  ];
  const sums = tables.map(
    (table) => `(SELECT coalesce(sum(pg_column_size(t)), 0) FROM ${table} t)`,
  );
  const [row] = await queryAsOwner(database.url, `SELECT ${sums.join(' + ')} AS bytes`);
  return z.object({ bytes: z.coerce.number() }).parse(row).bytes;
}

/** The most that the worker has ever held, and the most that any process of the helper has. */
export class MemoryGauge implements Disposable {
  private helperBytes = 0;
  private readonly sampling: NodeJS.Timeout;

  constructor(private readonly stack: Stack) {
    this.sampling = setInterval(() => void this.sample().catch(() => undefined), 1_000);
  }

  async peakBytes(): Promise<number> {
    if (this.helperBytes === 0) throw new Error('The helper was never seen.');
    return this.helperBytes + (await highWaterBytes(this.stack.pidOf('snapshots')));
  }

  [Symbol.dispose](): void {
    clearInterval(this.sampling);
  }

  private async sample(): Promise<void> {
    const name = `sessionboxer-${this.stack.installation}-layers`;
    for (const { Id } of await docker.listContainers({ filters: { name: [name] } })) {
      const { Processes } = z
        .object({ Processes: z.array(z.array(z.string())) })
        .parse(await docker.getContainer(Id).top({ ps_args: '-o pid' }));
      const sizes = await Promise.all(
        Processes.map(([pid]) => highWaterBytes(Number(pid)).catch(() => 0)),
      );
      this.helperBytes = Math.max(
        this.helperBytes,
        sizes.reduce((sum, size) => sum + size, 0),
      );
    }
  }
}

async function highWaterBytes(pid: number): Promise<number> {
  const [, kibibytes] = /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, 'utf8')) ?? [];
  return Number(kibibytes) * 1024;
}
