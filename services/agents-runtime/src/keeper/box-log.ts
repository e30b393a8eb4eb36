import { create, isMessage } from '@bufbuild/protobuf';
import {
  ActionMarkedSchema,
  type AgentOutput,
  AgentOutputSchema,
  type Caller,
  streamName,
  WorkbenchUsedSchema,
} from '@sessionboxer/contracts';
import { type EventStore, type Lease, type Transaction, unpack } from '@sessionboxer/event-store';
import { boxRemoved } from '../box/box-commands.js';
import { BoxFault } from '../box/box-fault.js';
import { type Berth, type Box, box, type BoxCommand, OUTPUT } from '../box/box.js';
import type { ContainerId } from '../docker/containers.js';
import { markerFor, type RefusalCommand, type Refusals, refusals } from '../egress/refusals.js';
import type { Step } from '../link/batch-records.js';
import { terminals } from '../workbench/terminals.js';
import { TurnTrace } from './turn-trace.js';

const USE = 'use';

/** One box's events, as its keeper reads and writes them. Every write is fenced by the lease. */
export class BoxLog {
  readonly trace: TurnTrace;

  constructor(
    private readonly store: EventStore,
    private readonly lease: Lease,
    readonly tenantId: string,
    readonly sessionId: string,
  ) {
    this.trace = new TurnTrace(tenantId, sessionId);
  }

  caller(): Caller {
    return this.trace.caller();
  }

  containerOf({ generation, host }: Berth): ContainerId {
    return { sessionId: this.sessionId, generation, host };
  }

  load(): Promise<Box> {
    return this.store.transact(this.caller(), (tx) => tx.load(box, this.sessionId));
  }

  /** For the keeper's own loop, which sees each turn come and go. */
  loadAndTrace(): Promise<Box> {
    return this.store.transact(this.caller(), async (tx) => {
      const loading = tx.load(box, this.sessionId);
      await this.trace.follow(tx, loading);
      return loading;
    });
  }

  async record(command: BoxCommand): Promise<Box> {
    return (await this.write((tx) => tx.execute(box, this.sessionId, command))).state;
  }

  /** All in one transaction, up to the first fault, which is then thrown. */
  async recordSteps(steps: readonly Step[]): Promise<void> {
    const record = async (tx: Transaction): Promise<void> => {
      for (const step of steps) {
        if (step instanceof BoxFault) return;
        if (isMessage(step, AgentOutputSchema)) await tx.log(OUTPUT, this.sessionId, [step]);
        else await tx.execute(box, this.sessionId, step);
      }
    };
    await this.write((tx) => Promise.all([tx.stream(box.kind, this.sessionId).lock(), record(tx)]));
    const fault = steps.find((step) => step instanceof BoxFault);
    if (fault) throw fault;
  }

  recordRefusal(command: RefusalCommand): Promise<Refusals> {
    return this.write(async (tx) => {
      // In the order in which all writers take the locks.
      await tx.stream(box.kind, this.sessionId).lock();
      if ((await tx.load(box, this.sessionId)).wanted === 'removed') return refusals.initial;
      const { events, state } = await tx.execute(refusals, this.sessionId, command);
      const marks = events.map((event) =>
        create(ActionMarkedSchema, { marker: markerFor(event, state) }),
      );
      await tx.log(OUTPUT, this.sessionId, marks);
      return state;
    });
  }

  async recordUse(): Promise<void> {
    await this.write((tx) => tx.log(USE, this.sessionId, [create(WorkbenchUsedSchema)]));
  }

  recordRemoval(): Promise<void> {
    return this.write(async (tx) => {
      await tx.execute(box, this.sessionId, boxRemoved);
      await tx.stream(box.kind, this.sessionId).eraseHistory();
      for (const kind of [OUTPUT, USE, refusals.kind, terminals.kind])
        await tx.stream(kind, this.sessionId).eraseAfter(0);
    });
  }

  /** The last record with output that is stored. The other records are safe to store again. */
  async storedThrough(bootId: string): Promise<number> {
    return (await this.lastOutput(bootId))?.throughRecord ?? 0;
  }

  async lastOutput(bootId: string): Promise<AgentOutput | undefined> {
    const last = await this.store.transact(this.caller(), (tx) =>
      tx.stream(OUTPUT, this.sessionId).last(AgentOutputSchema.typeName),
    );
    const output = last && unpack([AgentOutputSchema], last);
    return output?.bootId === bootId ? output : undefined;
  }

  async awaitTurnEnd(timeoutMs: number, signal: AbortSignal): Promise<void> {
    await this.store.waitFor(this.caller(), {
      stream: streamName(box.kind, this.sessionId),
      timeoutMs,
      signal,
      read: (tx) => tx.load(box, this.sessionId),
      until: ({ turn }) => !turn,
    });
  }

  private write<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.store.transact(this.caller(), async (tx) => {
      const [, result] = await Promise.all([
        this.lease.check(tx.sql),
        this.trace.run(() => work(tx)),
      ]);
      return result;
    });
  }
}
