import { availableParallelism } from 'node:os';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { newCaller, type Progress, Refusal, streamName } from '@sessionboxer/contracts';
import { EventStore, Leases, Loop } from '@sessionboxer/event-store';
import { CONFIG, type Logger, LOGGER, Readiness } from '@sessionboxer/service-kit';
import { type Job as QueuedJob, DelayedError, Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { IsNull, LessThan, Not } from 'typeorm';
import type { SnapshotsConfig } from '../config.js';
import { MergeJob } from '../merging/merge-job.js';
import { mergesDue } from '../merging/merges-due.projection.js';
import { JOBS_DUE } from '../shelf/shelves.js';
import { type JobKind, snapshotRows } from '../shelf/snapshots.projection.js';
import { CommitJob } from './commit-job.js';
import { type DueJob, dueJob, inFairOrder } from './due-jobs.js';
import type { Job, SessionAssignment } from './job.js';
import { progressIn, reporterFor } from './progress.js';
import { PruneJob } from './prune-job.js';
import { RebuildJob } from './rebuild-job.js';
import { WorkerShare } from './worker-share.js';

const QUEUE = 'snapshots';
const CONCURRENCY = 4;
const SWEEP_INTERVAL_MS = 10_000;
const LATER_MS = 250;
const ATTEMPTS = 6;

/**
 * PostgreSQL says which jobs are due, and one loop copies that to BullMQ: at once when woken, and
 * now and then regardless. So a job that Redis has lost, or that has given up, comes back.
 */
@Injectable()
export class JobQueue implements OnModuleInit, OnModuleDestroy {
  private readonly jobs: Record<JobKind, Job>;
  private readonly redis: Redis;
  private readonly queue: Queue;
  private readonly worker: Worker<unknown>;
  private readonly dispatcher: Loop;
  private readonly share = new WorkerShare(CONCURRENCY, availableParallelism());

  constructor(
    commit: CommitJob,
    prune: PruneJob,
    rebuild: RebuildJob,
    readiness: Readiness,
    private readonly merge: MergeJob,
    private readonly store: EventStore,
    private readonly leases: Leases,
    @Inject(CONFIG) private readonly config: SnapshotsConfig,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {
    this.jobs = { commit, prune, rebuild };
    this.redis = new Redis(config.SESSIONBOXER_REDIS_URL, { maxRetriesPerRequest: null });
    const options = {
      connection: this.redis,
      prefix: `sessionboxer-${config.SESSIONBOXER_INSTALLATION}`,
    };
    this.queue = new Queue(QUEUE, options);
    this.worker = new Worker<unknown>(QUEUE, (job, token) => this.process(job, token), {
      ...options,
      autorun: false,
      concurrency: CONCURRENCY,
      // A dead worker's job is taken up again within about 15 s.
      lockDuration: 10_000,
      stalledInterval: 5_000,
    });
    this.dispatcher = new Loop('dispatch jobs', SWEEP_INTERVAL_MS, logger, () => this.dispatch());
    readiness.require('Redis', () => this.requireRedis());
  }

  onModuleInit(): void {
    const warn = (err: unknown): void => this.logger.warn({ err }, 'The job queue has trouble');
    this.redis.on('error', warn).on('ready', this.dispatcher.wake);
    this.queue.on('error', warn);
    this.worker.on('error', warn).on('failed', (job, err) => {
      if (job?.attemptsMade === ATTEMPTS)
        this.logger.warn({ err, job: job.id }, 'A job keeps failing');
    });
    // A session's next job can start only now that this one has let go of the lease.
    this.worker.on('completed', this.dispatcher.wake);
    this.worker.run().catch(warn);
    this.store.notifications.on(streamName(JOBS_DUE.kind, JOBS_DUE.key), this.dispatcher.wake);
    this.dispatcher.start();
  }

  async onModuleDestroy(): Promise<void> {
    // Without Redis, waiting for anything would be waiting for ever.
    const isCutOff = this.redis.status !== 'ready';
    if (isCutOff) this.redis.disconnect();
    await this.dispatcher.stop();
    await this.worker.close(isCutOff);
    await this.queue.close();
    this.redis.disconnect();
  }

  /** Nothing while Redis is down, or until the job has had something to report. */
  async progressOf(snapshotId: string): Promise<Progress | undefined> {
    if (this.redis.status !== 'ready') return undefined;
    return progressIn(await this.queue.getJob(`commit-${snapshotId}`));
  }

  /** The kind of each job that is due, and of each of those that runs or waits for a retry. */
  async survey(): Promise<Record<'due' | 'running' | 'retrying', string[]>> {
    if (this.redis.status !== 'ready')
      throw new Refusal('unavailable', 'service_unavailable', 'Redis is not answering. Start it.');
    const [due, active, delayed] = await Promise.all([
      this.dueJobs(),
      this.queue.getActive(),
      this.queue.getDelayed(),
    ]);
    return {
      due: due.map(({ job }) => job),
      running: active.map(({ name }) => name),
      retrying: delayed.filter(({ attemptsMade }) => attemptsMade > 0).map(({ name }) => name),
    };
  }

  private requireRedis(): void {
    if (this.redis.status !== 'ready') throw new Error(`the connection is ${this.redis.status}`);
  }

  private async dispatch(): Promise<void> {
    if (this.redis.status !== 'ready') return;
    await this.queue.addBulk(
      inFairOrder(await this.dueJobs()).map(({ data, priority }) => ({
        name: data.job,
        data,
        opts: {
          // BullMQ drops a job whose id it still has.
          jobId: `${data.job}-${data.job === 'merge' ? data.sessionId : data.id}`,
          priority,
          attempts: ATTEMPTS,
          backoff: { type: 'exponential', delay: LATER_MS },
          removeOnComplete: true,
          removeOnFail: true,
        },
      })),
    );
  }

  private dueJobs(): Promise<DueJob[]> {
    const quietSince = new Date(Date.now() - this.config.SESSIONBOXER_MERGE_QUIET_SECONDS * 1_000);
    return this.store.acrossTenants(async ({ manager }) => {
      const snapshots = await manager.find(snapshotRows, {
        select: { job: true, tenantId: true, sessionId: true, id: true },
        where: { job: Not(IsNull()) },
        order: { ordinal: 'ASC' },
      });
      const merges = await manager.findBy(mergesDue, [
        { urgent: true },
        { changedAt: LessThan(quietSince) },
      ]);
      return [...snapshots, ...merges.map((row) => ({ ...row, job: 'merge' }))].map((row) =>
        dueJob.parse(row),
      );
    });
  }

  private async process(queued: QueuedJob<unknown>, token?: string): Promise<void> {
    const data = dueJob.parse(queued.data);
    const { tenantId, sessionId } = data;
    using slot = this.share.tryTake(tenantId, performance.now());
    await using lease = slot && (await this.leases.tryAcquire(streamName('jobs', sessionId)));
    const assignment = lease && { caller: newCaller(tenantId), sessionId, lease };
    if (assignment && (await this.run(queued, data, assignment)) === 'done') return;
    await queued.moveToDelayed(Date.now() + LATER_MS, token);
    throw new DelayedError();
  }

  private run(
    queued: QueuedJob<unknown>,
    data: DueJob,
    assignment: SessionAssignment,
  ): Promise<'done' | 'later'> {
    if (data.job === 'merge') return this.merge.run(assignment);
    const report = reporterFor(queued);
    return this.jobs[data.job].run({ ...assignment, snapshotId: data.id, report });
  }
}
