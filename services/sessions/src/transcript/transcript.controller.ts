import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  ActionMarkedSchema,
  AgentOutputSchema,
  type Branches,
  BranchesSchema,
  LIMITS,
  type Output,
  type ReadTranscriptRequest,
  Refusal,
  type SessionRef,
  streamName,
  type TranscriptPage,
  TranscriptService,
  type WatchTranscriptRequest,
} from '@sessionboxer/contracts';
import { EventStore, Inbox, type Transaction, Wakeup } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { addToDraft } from '../handoff/draft.js';
import { enforceBudgets } from '../metering/budgets.js';
import { runOnSession } from '../session/run-on-session.js';
import { sessionRow } from '../session/session-views.js';
import { type SessionRow, sessionRows } from '../session/sessions.projection.js';
import { takeReport } from '../turns/reports.js';
import { usageReported } from '../turns/usage.js';
import { FIRST_BRANCH } from './branches.js';
import { branchesOf } from './branches.projection.js';
import { entry } from './entries.js';
import { readPastTail, readTranscript, type Tail } from './read-transcript.js';
import { addEntries, lockTranscript, TRANSCRIPT } from './transcript-store.js';

const WATCH_ROUND_MS = 60_000;

@Controller()
export class TranscriptController implements ServiceImpl<typeof TranscriptService> {
  constructor(
    inbox: Inbox,
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(TranscriptService, this);
    inbox.on(AgentOutputSchema, async (tx, id, { outputs, usage, report }) => {
      await addOutputs(tx, id, outputs);
      if (usage) await runOnSession(tx, id, usageReported(usage));
      if (usage?.addedCostUsd) await enforceBudgets(tx, id);
      if (report) await takeReport(tx, id, report);
    });
    inbox.on(ActionMarkedSchema, async (tx, id, { marker, approval }) => {
      const mark = entry(
        approval ? { case: 'approval', value: approval } : { case: 'marker', value: marker },
      );
      const [count, row] = await lockedRow(tx, id);
      if (row) await addEntries(tx, id, count, [mark]);
    });
  }

  readTranscript(request: ReadTranscriptRequest, context: HandlerContext): Promise<TranscriptPage> {
    return this.store.transact(
      callerOf(context),
      async (tx) => (await readTranscript(tx, request)).page,
    );
  }

  listBranches({ sessionId }: SessionRef, context: HandlerContext): Promise<Branches> {
    return this.store.transact(callerOf(context), async (tx) => {
      await sessionRow(tx, sessionId);
      const later = await branchesOf(tx, sessionId);
      return create(BranchesSchema, { branches: [{ name: FIRST_BRANCH }, ...later] });
    });
  }

  /** History and live entries are the same read by position, so nothing can fall between them. */
  async *watchTranscript(
    { sessionId, after }: WatchTranscriptRequest,
    context: HandlerContext,
  ): AsyncGenerator<TranscriptPage> {
    const signal = this.rpc.patience(context);
    const added = new Wakeup();
    using _listening = this.store.notifications.on(streamName(TRANSCRIPT, sessionId), added.ring);
    const caller = callerOf(context);
    let tail: Tail | undefined;
    for (let position = after; !signal.aborted;) {
      const { page, tail: reached } = await this.store.transact(caller, (tx) =>
        tail
          ? readPastTail(tx, sessionId, tail)
          : readTranscript(tx, { sessionId, after: position, limit: LIMITS.pageSize }),
      );
      tail = reached;
      position = page.entries.at(-1)?.seq ?? position;
      yield page;
      if (!page.more) await added.wait(WATCH_ROUND_MS, signal);
    }
    throw new Refusal('unavailable', 'service_unavailable', 'The sessions service is restarting.');
  }
}

async function addOutputs(tx: Transaction, id: string, outputs: Output[]): Promise<void> {
  const [count, row] = await lockedRow(tx, id);
  if (!row) return;
  const shown = outputs.filter(({ piece }) => !row.inHiddenTurn || piece.case === 'warning');
  await addEntries(
    tx,
    id,
    count,
    shown.map((value) => entry({ case: 'output', value })),
  );
  if (row.inHiddenTurn) await addToDraft(tx, id, outputs);
}

/** The number of the session's own entries, and its row unless it has been deleted. */
async function lockedRow(tx: Transaction, id: string): Promise<[number, SessionRow | undefined]> {
  const [count, [row]] = await Promise.all([
    lockTranscript(tx, id),
    tx.sql.table(sessionRows).find({ tenantId: tx.tenantId, id }),
  ]);
  return [count, row];
}
