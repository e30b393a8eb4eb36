import { availableParallelism } from 'node:os';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { type Progress, Refusal, streamName } from '@sessionboxer/contracts';
import { EventStore, Leases, Loop } from '@sessionboxer/event-store';
import { CONFIG, type Logger, LOGGER, Readiness } from '@sessionboxer/service-kit';
import type { Job as QueuedJob } from 'bullmq';
import { Redis } from 'ioredis';
import type { SnapshotsConfig } from '../config.js';
import { MergeJob } from '../merging/merge-job.js';
import { PushJob } from '../registry/push-job.js';
import { sessionsToPush } from '../registry/pushes-due.projection.js';
import { JOBS_DUE } from '../shelf/run-on-shelf.js';
import type { JobKind } from '../shelf/snapshots.projection.js';
import { CommitJob } from './commit-job.js';
import { type DueJob, findDueJobs } from './due-jobs.js';
import { Hosts } from './hosts.js';
import type { Job } from './job.js';
import { isLastTry, Lane, type LaneOptions } from './lane.js';
import { observeJob } from './observe-job.js';
import { progressIn, reporterFor } from './progress.js';
import { PruneJob } from './prune-job.js';
import { RebuildJob } from './rebuild-job.js';
import { StrayImages } from './stray-images.js';
import { WorkerShare } from './worker-share.js';

const CONCURRENCY = 4;
const PUSHES_AT_ONCE = 4;
const PUSHES_PER_SWEEP = 200;
const SWEEP_INTERVAL_MS = 10_000;

/**
 * PostgreSQL says which jobs are due, and one loop copies that to BullMQ: at once when woken, and
 * now and then regardless. So a job that Redis has lost, or that has given up, comes back.
 */
@Injectable()
export class JobQueue implements OnModuleInit, OnModuleDestroy {
  private readonly jobs: Record<JobKind, Job>;
  private readonly redis: Redis;
  private readonly local: Lane;
  /** Apart, so that no turn waits for the registry. There is none without a registry. */
  private readonly pushes?: Lane;
  private readonly lanes: readonly Lane[];
  private readonly dispatcher: Loop;
  private readonly share = new WorkerShare(CONCURRENCY, availableParallelism());
  private readonly stopping = new AbortController();

  constructor(
    commit: CommitJob,
    prune: PruneJob,
    rebuild: RebuildJob,
    readiness: Readiness,
    private readonly merge: MergeJob,
    private readonly push: PushJob,
    private readonly hosts: Hosts,
    private readonly strays: StrayImages,
    private readonly store: EventStore,
    private readonly leases: Leases,
    @Inject(CONFIG) private readonly config: SnapshotsConfig,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {
    this.jobs = { commit, prune, rebuild };
    this.redis = new Redis(config.SESSIONBOXER_REDIS_URL, { maxRetriesPerRequest: null });
    const prefix = `sessionboxer-${config.SESSIONBOXER_INSTALLATION}`;
    const lane = (name: string, concurrency: number, run: LaneOptions['run']): Lane =>
      new Lane({ name, concurrency, run }, { connection: this.redis, prefix }, logger);
    this.local = lane('snapshots', CONCURRENCY, (data, queued) => this.runLocal(data, queued));
    if (config.SESSIONBOXER_REGISTRY)
      this.pushes = lane('pushes', PUSHES_AT_ONCE, (data) => this.runPush(data));
    this.lanes = this.pushes ? [this.local, this.pushes] : [this.local];
    this.dispatcher = new Loop('dispatch jobs', SWEEP_INTERVAL_MS, logger, () => this.dispatch());
    readiness.require('Redis', () => this.requireRedis());
  }

  onModuleInit(): void {
    const { wake } = this.dispatcher;
    this.redis
      .on('error', (err) => this.logger.warn({ err }, 'Redis has trouble'))
      .on('ready', wake);
    // A session's next job can start only when the one before has let go of the lease.
    for (const lane of this.lanes) lane.start(wake);
    this.store.notifications.on(streamName(JOBS_DUE.kind, JOBS_DUE.key), wake);
    this.hosts.onReturn(wake);
    this.dispatcher.start();
  }

  async onModuleDestroy(): Promise<void> {
    // A push may take minutes, and another replica takes it up with the layers that have arrived.
    this.stopping.abort();
    // Without Redis, waiting for anything would be waiting for ever.
    const isCutOff = this.redis.status !== 'ready';
    if (isCutOff) this.redis.disconnect();
    await this.dispatcher.stop();
    await Promise.all(this.lanes.map((lane) => lane.close(isCutOff)));
    this.redis.disconnect();
  }

  /** Nothing while Redis is down, or until the job has had something to report. */
  async progressOf(snapshotId: string): Promise<Progress | undefined> {
    if (this.redis.status !== 'ready') return undefined;
    return progressIn(await this.local.queue.getJob(`commit-${snapshotId}`));
  }

  /** The kind of each job that is due, and of each of those that runs or waits for a retry. */
  async survey(): Promise<Record<'due' | 'running' | 'retrying', string[]>> {
    this.requireRedis();
    const due = [...(await this.dueJobs()), ...(await this.duePushes(Number.MAX_SAFE_INTEGER))];
    const surveys = await Promise.all(this.lanes.map((lane) => lane.survey()));
    return {
      due: due.map(({ job }) => job),
      running: surveys.flatMap(({ running }) => running),
      retrying: surveys.flatMap(({ retrying }) => retrying),
    };
  }

  private requireRedis(): void {
    if (this.redis.status === 'ready') return;
    const message = `The connection to Redis is ${this.redis.status}. Check that it runs.`;
    throw new Refusal('unavailable', 'service_unavailable', message);
  }

  private async dispatch(): Promise<void> {
    if (this.redis.status !== 'ready') return;
    await this.local.add(await this.dueJobs());
    await this.pushes?.add(await this.duePushes(PUSHES_PER_SWEEP));
  }

  private dueJobs(): Promise<DueJob[]> {
    const quietSince = new Date(Date.now() - this.config.SESSIONBOXER_MERGE_QUIET_SECONDS * 1_000);
    return this.store.acrossTenants((sql) => findDueJobs(sql, quietSince));
  }

  private async duePushes(limit: number): Promise<DueJob[]> {
    if (!this.pushes) return [];
    const rows = await this.store.acrossTenants((sql) =>
      sessionsToPush(sql, this.hosts.up(), limit),
    );
    return rows.map((row) => ({ ...row, job: 'push' }));
  }

  private async runLocal(data: DueJob, queued: QueuedJob<unknown>): Promise<'done' | 'later'> {
    const { tenantId, sessionId } = data;
    using slot = this.share.tryTake(tenantId, performance.now());
    await using lease = slot && (await this.leases.tryAcquire(streamName('jobs', sessionId)));
    if (!lease) return 'later';
    try {
      return await observeJob(this.store, data, (caller) => {
        const assignment = { caller, sessionId, lease };
        if (!('id' in data)) return this.merge.run(assignment);
        const attempt = { report: reporterFor(queued), isLastTry: isLastTry(queued) };
        return this.jobs[data.job].run({ ...assignment, ...attempt, snapshotId: data.id });
      });
    } finally {
      // It may have made an image that its successor has seen deleted meanwhile.
      if (lease.lost.aborted) this.strays.wake();
    }
  }

  private async runPush(data: DueJob): Promise<'done' | 'later'> {
    const { sessionId } = data;
    await using lease = await this.leases.tryAcquire(streamName('pushes', sessionId));
    if (!lease) return 'later';
    return await observeJob(this.store, data, (caller) =>
      this.push.run({ caller, sessionId, lease }, this.stopping.signal),
    );
  }
}
