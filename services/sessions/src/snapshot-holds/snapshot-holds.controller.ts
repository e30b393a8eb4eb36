import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type GetSessionPointRequest,
  type GetWantsRequest,
  type HoldForSnapshotRequest,
  type HoldRef,
  present,
  Refusal,
  type ReportExportRequest,
  type SessionPoint,
  SessionPointSchema,
  SnapshotFailedSchema,
  SnapshotPointService,
  SnapshotReadySchema,
  SnapshotReason,
  streamName,
  TotalsChangedSchema,
  type Wants,
  WantsSchema,
} from '@sessionboxer/contracts';
import { EventStore, Inbox } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { In } from 'typeorm';
import { requireRoom } from '../quotas/quota-use.js';
import { exportProgressed, saved, savingFailed } from '../replacement/replacement.js';
import { runOnSession } from '../session/run-on-session.js';
import { noSuchSession, session } from '../session/session.js';
import { sessionRows } from '../session/sessions.projection.js';
import { ownEntryCount, TRANSCRIPT } from '../transcript/transcript-store.js';
import { holdForSnapshot, snapshotFailed, snapshotReady, totalsChanged } from './snapshot-holds.js';

/** How long to wait for an event that is known to be on its way. */
const CATCH_UP_MS = 3_000;

@Controller()
export class SnapshotHoldsController implements ServiceImpl<typeof SnapshotPointService> {
  constructor(
    inbox: Inbox,
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(SnapshotPointService, this);
    inbox.on(SnapshotReadySchema, (tx, id, event) =>
      runOnSession(tx, id, snapshotReady(event), saved(event)),
    );
    inbox.on(SnapshotFailedSchema, (tx, id, event) =>
      runOnSession(tx, id, snapshotFailed(event), savingFailed(event)),
    );
    inbox.on(TotalsChangedSchema, (tx, id, event) => runOnSession(tx, id, totalsChanged(event)));
  }

  async holdForSnapshot(request: HoldForSnapshotRequest, context: HandlerContext): Promise<object> {
    const snapshot = present(request.snapshot, 'snapshot');
    await this.store.transact(callerOf(context), async (tx) => {
      if (!(await tx.claim(snapshot.id))) return;
      await runOnSession(tx, request.sessionId, holdForSnapshot(snapshot));
      await requireRoom(tx, snapshot.reason === SnapshotReason.FORK ? 1 : 0);
    });
    return {};
  }

  async awaitRelease({ sessionId, snapshotId }: HoldRef, context: HandlerContext): Promise<object> {
    const { profile } = await this.store.waitFor(callerOf(context), {
      stream: streamName(session.kind, sessionId),
      timeoutMs: CATCH_UP_MS,
      read: (tx) => tx.load(session, sessionId),
      until: ({ holds }) => holds.every(({ id }) => id !== snapshotId),
    });
    if (!profile) throw noSuchSession();
    return {};
  }

  getWants({ sessionId, forkIds }: GetWantsRequest, context: HandlerContext): Promise<Wants> {
    return this.store.transact(callerOf(context), async (tx) => {
      const { profile, holds, boxSnapshots } = await tx.load(session, sessionId);
      if (!profile) throw noSuchSession();
      const waiting = { tenantId: tx.tenantId, awaitedOriginId: sessionId };
      const forks = (await tx.manager.findBy(sessionRows, waiting)).map(({ id, view }) => ({
        forkId: id,
        title: view.profile?.title,
        snapshotId: view.profile?.forkedFrom?.snapshotId,
      }));
      const living =
        forkIds.length === 0
          ? []
          : await tx.manager.findBy(sessionRows, { tenantId: tx.tenantId, id: In(forkIds) });
      const deletedForkIds = forkIds.filter((forkId) => living.every(({ id }) => id !== forkId));
      return create(WantsSchema, {
        snapshots: [...holds],
        forks,
        deletedForkIds,
        box: boxSnapshots,
      });
    });
  }

  async reportExport(report: ReportExportRequest, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), (tx) =>
      runOnSession(tx, report.sessionId, exportProgressed(report)),
    );
    return {};
  }

  async getSessionPoint(
    request: GetSessionPointRequest,
    context: HandlerContext,
  ): Promise<SessionPoint> {
    const { sessionId, afterEventId } = request;
    const caller = callerOf(context);
    if (afterEventId !== undefined) {
      const { arrived } = await this.store.waitFor(caller, {
        stream: streamName(TRANSCRIPT, sessionId),
        timeoutMs: CATCH_UP_MS,
        // Between turns all output has arrived, perhaps longer ago than the inbox remembers.
        read: async (tx) => ({
          arrived: (await tx.isClaimed(afterEventId)) || !(await tx.load(session, sessionId)).turn,
        }),
        until: (read) => read.arrived,
      });
      if (!arrived)
        throw new Refusal(
          'unavailable',
          'transcript_behind',
          "The transcript is behind the agent's output.",
        );
    }
    return this.store.transact(caller, async (tx) => {
      // So that no turn ends between reading the state and counting the entries.
      await tx.stream(session.kind, sessionId).lock();
      const { profile, turn, queue } = await tx.load(session, sessionId);
      if (!profile) throw noSuchSession();
      return create(SessionPointSchema, {
        ownEntries: await ownEntryCount(tx, sessionId),
        runningMessageId: turn?.hidden ? undefined : turn?.messageId,
        queue: queue.map(({ prompt }) => prompt),
      });
    });
  }
}
