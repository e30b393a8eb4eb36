import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type Caller,
  type ChangeSnapshotRequest,
  type DeletedSnapshots,
  DeletedSnapshotsSchema,
  type GetSnapshotRequest,
  isRefusal,
  type ListSnapshotsRequest,
  type SessionRef,
  type Snapshot,
  type SnapshotPage,
  SnapshotPageSchema,
  type SnapshotRef,
  SnapshotService,
  SnapshotState,
  streamName,
  type TakeSnapshotRequest,
  WantedSnapshotSchema,
  type WeighBoxRequest,
  type Weight,
  WeightSchema,
} from '@sessionboxer/contracts';
import { EventStore, type Transaction } from '@sessionboxer/event-store';
import { callerOf, onBehalfOf, RpcServer, Services } from '@sessionboxer/service-kit';
import { MoreThan } from 'typeorm';
import { Hosts } from '../workers/hosts.js';
import { JobQueue } from '../workers/job-queue.js';
import { deleteSnapshot, deleteUnprotected, noSuchSnapshot, protectionOf } from './deleting.js';
import { changeSnapshot } from './naming.js';
import { withQueues } from './queues.js';
import { shelf } from './shelf.js';
import { runOnShelf } from './run-on-shelf.js';
import { Shelves } from './shelves.js';
import { snapshotRows } from './snapshots.projection.js';
import { checkAgentLimit, checkBacklog, requestSnapshot } from './taking.js';

@Controller()
export class SnapshotsController implements ServiceImpl<typeof SnapshotService> {
  constructor(
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
    private readonly services: Services,
    private readonly shelves: Shelves,
    private readonly jobs: JobQueue,
    private readonly hosts: Hosts,
  ) {
    rpc.serve(SnapshotService, this);
  }

  async takeSnapshot(
    { sessionId, reason }: TakeSnapshotRequest,
    context: HandlerContext,
  ): Promise<Snapshot> {
    const caller = callerOf(context);
    const snapshot = create(WantedSnapshotSchema, {
      id: caller.requestId,
      reason,
      wantedBy: caller.actor,
    });
    await this.shelves.catchUp(caller, sessionId);
    return this.store.once(
      caller,
      async (tx) => {
        const checks = [checkAgentLimit(snapshot), checkBacklog];
        await runOnShelf(tx, sessionId, ...checks, requestSnapshot(snapshot));
        // Before the commit: if the session refuses there is no snapshot, and if this process
        // dies, the session's own event asks for it again.
        await this.services.snapshotPoints.holdForSnapshot(
          { sessionId, snapshot },
          onBehalfOf(caller),
        );
      },
      (tx) => read(tx, snapshot.id),
    );
  }

  async getSnapshot(
    { snapshotId, waitMs }: GetSnapshotRequest,
    context: HandlerContext,
  ): Promise<Snapshot> {
    const caller = callerOf(context);
    const current = await this.store.transact(caller, (tx) => read(tx, snapshotId));
    const snapshot =
      isSettled(current) || waitMs === 0
        ? current
        : await this.store.waitFor(caller, {
            stream: streamName(shelf.kind, current.sessionId),
            timeoutMs: waitMs,
            signal: this.rpc.patience(context),
            read: (tx) => read(tx, snapshotId),
            until: isSettled,
          });
    if (!isSettled(snapshot)) return this.withProgress(snapshot);
    await this.letSessionCatchUp(caller, snapshot);
    return snapshot;
  }

  async listSnapshots(
    request: ListSnapshotsRequest,
    context: HandlerContext,
  ): Promise<SnapshotPage> {
    const { sessionId, after, limit } = request;
    const caller = callerOf(context);
    await this.shelves.catchUp(caller, sessionId);
    const rows = await this.store.transact(caller, ({ manager, tenantId }) =>
      manager.find(snapshotRows, {
        where: {
          tenantId,
          sessionId,
          listed: true,
          ordinal: MoreThan(Math.min(after, 2 ** 31 - 1)),
        },
        order: { ordinal: 'ASC' },
        take: limit + 1,
      }),
    );
    const views = await Promise.all(
      rows.slice(0, limit).map(({ view }) => this.withProgress(view)),
    );
    const snapshots = await this.store.transact(caller, (tx) => withQueues(tx, views));
    return create(SnapshotPageSchema, { snapshots, more: rows.length > limit });
  }

  changeSnapshot(request: ChangeSnapshotRequest, context: HandlerContext): Promise<Snapshot> {
    return this.store.transact(callerOf(context), async (tx) => {
      const { sessionId } = await read(tx, request.snapshotId);
      await runOnShelf(tx, sessionId, changeSnapshot(request));
      return read(tx, request.snapshotId);
    });
  }

  async deleteSnapshot({ snapshotId }: SnapshotRef, context: HandlerContext): Promise<object> {
    const caller = callerOf(context);
    const { sessionId } = await this.store.transact(caller, (tx) => read(tx, snapshotId));
    await this.shelves.catchUp(caller, sessionId);
    await this.store.transact(caller, (tx) =>
      runOnShelf(tx, sessionId, deleteSnapshot(snapshotId)),
    );
    return {};
  }

  async deleteSnapshots(
    { sessionId }: SessionRef,
    context: HandlerContext,
  ): Promise<DeletedSnapshots> {
    const caller = callerOf(context);
    await this.shelves.catchUp(caller, sessionId);
    const { events, state } = await this.store.transact(caller, (tx) =>
      runOnShelf(tx, sessionId, deleteUnprotected),
    );
    return create(DeletedSnapshotsSchema, {
      deletedIds: events
        .filter((event) => event.$typeName === 'snapshots.v1.SnapshotDeleted')
        .map((event) => event.snapshotId),
      kept: state.snapshots
        .map((it) => ({ id: it.id, ordinal: it.ordinal, why: protectionOf(it) }))
        .filter(({ why }) => why !== undefined),
    });
  }

  async weighBox({ container, host }: WeighBoxRequest): Promise<Weight> {
    const images = await this.hosts.on(host);
    return create(WeightSchema, { bytes: await images.weigh(container) });
  }

  private async withProgress(snapshot: Snapshot): Promise<Snapshot> {
    if (isSettled(snapshot)) return snapshot;
    return { ...snapshot, progress: await this.jobs.progressOf(snapshot.id) };
  }

  /** Who has seen a snapshot settled also finds it in the session's transcript and figures. */
  private async letSessionCatchUp(caller: Caller, { sessionId, id }: Snapshot): Promise<void> {
    try {
      await this.services.snapshotPoints.awaitRelease(
        { sessionId, snapshotId: id },
        onBehalfOf(caller),
      );
    } catch (error) {
      if (isRefusal(error, 'not_found')) throw noSuchSnapshot();
      if (!isRefusal(error, 'unavailable')) throw error;
    }
  }
}

async function read(tx: Transaction, id: string): Promise<Snapshot> {
  const [row] = await tx.sql.table(snapshotRows).find({ tenantId: tx.tenantId, id, listed: true });
  if (!row) throw noSuchSnapshot();
  const [snapshot = row.view] = row.view.image ? await withQueues(tx, [row.view]) : [];
  return snapshot;
}

function isSettled({ state }: Snapshot): boolean {
  return state !== SnapshotState.PENDING;
}
