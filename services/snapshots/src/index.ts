import { Module } from '@nestjs/common';
import * as contracts from '@sessionboxer/contracts';
import { audit } from '@sessionboxer/event-store';
import type { ServiceDefinition } from '@sessionboxer/service-kit';
import { Snapshots1798156801000 } from './1798156801000-snapshots.js';
import { snapshotsConfig } from './config.js';
import { DiffController } from './diff/diff.controller.js';
import { loansProjection } from './loans/loans.projection.js';
import { MergeJob } from './merging/merge-job.js';
import { mergesDueProjection } from './merging/merges-due.projection.js';
import { BoxExports } from './rebuilding/box-exports.js';
import { snapshotQueues } from './shelf/queues.js';
import { Shelves } from './shelf/shelves.js';
import { SnapshotsController } from './shelf/snapshots.controller.js';
import { snapshotsProjection } from './shelf/snapshots.projection.js';
import { Capturer } from './workers/capturer.js';
import { CommitJob } from './workers/commit-job.js';
import { Images } from './workers/images.js';
import { JobQueue } from './workers/job-queue.js';
import { JobsController } from './workers/jobs.controller.js';
import { PruneJob } from './workers/prune-job.js';
import { RebuildJob } from './workers/rebuild-job.js';
import { Settling } from './workers/settling.js';
import { StrayImages } from './workers/stray-images.js';

@Module({
  controllers: [SnapshotsController, DiffController, JobsController],
  providers: [
    Shelves,
    Images,
    Capturer,
    CommitJob,
    PruneJob,
    BoxExports,
    RebuildJob,
    MergeJob,
    Settling,
    JobQueue,
    StrayImages,
  ],
})
class SnapshotsModule {}

export const service: ServiceDefinition = {
  name: 'snapshots',
  config: snapshotsConfig,
  storage: {
    migrations: [Snapshots1798156801000],
    projections: [snapshotsProjection, mergesDueProjection, loansProjection],
    tables: [snapshotQueues],
    published: [
      contracts.SnapshotReadySchema,
      contracts.SnapshotFailedSchema,
      contracts.SnapshotDeletedSchema,
      contracts.TotalsChangedSchema,
      contracts.ForkSourceReadySchema,
      contracts.ForkSourceLostSchema,
      contracts.BoxSourceReadySchema,
      contracts.BoxSourceLostSchema,
    ],
    audited: [
      // Not those of retention, nor of a tenant that is being erased.
      audit(
        contracts.SnapshotDeletedSchema,
        'snapshot.deleted',
        ({ snapshotId }, actor) => actor?.userId !== undefined && { detail: snapshotId },
      ),
    ],
  },
  consumes: ['sessions', 'tenants'],
  modules: [SnapshotsModule],
};
