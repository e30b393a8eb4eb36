import { create } from '@bufbuild/protobuf';
import { type Progress, ProgressSchema } from '@sessionboxer/contracts';
import type { Job as QueuedJob } from 'bullmq';
import { z } from 'zod';
import type { Assignment } from './job.js';

/** A usual snapshot is over sooner, and so never pays for a report. */
const REPORT_INTERVAL_MS = 500;

const stored = z.object({ doneBytes: z.number(), totalBytes: z.number() });

export function reporterFor(job: QueuedJob<unknown>): Assignment['report'] {
  let reportedAt = performance.now();
  return (doneBytes, totalBytes) => {
    if (performance.now() - reportedAt < REPORT_INTERVAL_MS) return;
    reportedAt = performance.now();
    // A report that is lost is made good by the next.
    job.updateProgress({ doneBytes, totalBytes }).catch(() => undefined);
  };
}

export function progressIn(job: Pick<QueuedJob, 'progress'> | undefined): Progress | undefined {
  const { data } = stored.safeParse(job?.progress);
  return data && create(ProgressSchema, data);
}
