import { isRefusal, present, type Record as BoxRecord } from '@sessionboxer/contracts';
import { type Lease, Loop } from '@sessionboxer/event-store';
import {
  boxFailed,
  boxFenced,
  boxStopped,
  containerDiscarded,
  handOverTurn,
} from '../box/box-commands.js';
import { BoxFault, HostLost } from '../box/box-fault.js';
import { type Berth, berthsOf, type Box, taskFor } from '../box/box.js';
import type { LinkedBox } from '../workbench/linked-box.js';
import { BoxLog } from './box-log.js';
import { Connection } from './connection.js';
import { ContainerStarter } from './container-starter.js';
import { DiskMeter } from './disk-meter.js';
import type { KeeperTools } from './keeper-tools.js';
import { SessionBrief } from './session-brief.js';

const RECOVERY_INTERVAL_MS = 60_000;
const SHORTLY_MS = 200;
/** A little longer than the daemon gives an agent to heed a cancel. */
const CANCEL_GRACE_MS = 7_000;
const MAX_SILENT_DIALS = 4;

/** Makes one box what it is wanted to be, for as long as this process holds the box's lease. */
export class BoxKeeper {
  /** Resolves when there is nothing left to do, the lease is lost, or `finish` is called. */
  readonly finished: Promise<void>;
  readonly finish: () => void;
  private readonly log: BoxLog;
  private readonly brief: SessionBrief;
  private readonly starter: ContainerStarter;
  private readonly loop: Loop;
  private readonly meter: DiskMeter;
  private connection?: Connection;
  private fault?: BoxFault;
  private silentDials = 0;

  constructor(
    private readonly tools: KeeperTools,
    private readonly lease: Lease,
    readonly tenantId: string,
    private readonly sessionId: string,
  ) {
    const logger = tools.logger.child({ sessionId });
    const { promise, resolve } = Promise.withResolvers<undefined>();
    [this.finished, this.finish] = [promise, () => resolve(undefined)];
    this.log = new BoxLog(tools.store, lease, tenantId, sessionId);
    this.brief = new SessionBrief(tools, this.log);
    this.starter = new ContainerStarter(tools, this.log);
    this.loop = new Loop('keep a box', RECOVERY_INTERVAL_MS, logger, (stopping) =>
      this.reconcile(stopping),
    );
    this.meter = new DiskMeter(tools, this.log);
    lease.lost.addEventListener('abort', this.finish);
    this.loop.start();
  }

  get linkedBox(): LinkedBox | undefined {
    return this.connection?.linkedBox;
  }

  boxChanged(): void {
    this.loop.wake();
  }

  /** False unless the daemon can be given a turn at once. */
  prepareForTurn(briefDigest?: string): boolean {
    if (!this.connection?.takesOrders) return false;
    this.brief.renew(briefDigest);
    return true;
  }

  sessionChanged(): void {
    this.brief.forget();
    this.loop.wake();
  }

  settingsChanged(): void {
    this.starter.settingsChanged();
    this.loop.wake();
  }

  /** Leaves the box running. Another keeper can take over while open model calls finish here. */
  async retire(drainMs: number): Promise<void> {
    await Promise.all([this.loop.stop(), this.meter.stop()]);
    const handOff = this.connection?.handOff(drainMs);
    await handOff?.recorded;
    this.log.trace.end();
    await this.lease[Symbol.asyncDispose]();
    await handOff?.drained;
  }

  private async reconcile(stopping: AbortSignal): Promise<void> {
    const box = await this.log.loadAndTrace();
    switch (taskFor(box)) {
      case 'serve':
        await this.serveOrFail(box);
        return this.discard(box);
      case 'discard':
        return this.discard(box);
      case 'fence':
        if (await this.isInReach(box)) await this.fence(box);
        return;
      case 'stop':
        return this.stop(box, stopping);
      case 'remove':
        await this.disconnect();
        for (const berth of berthsOf(box)) await this.remove(berth);
        return this.log.recordRemoval();
      case 'none':
        this.finish();
    }
  }

  /** By number and never "all the others", so that a keeper that lags cannot remove a newer one. */
  private async discard({ discarded }: Box): Promise<void> {
    for (const berth of discarded) {
      // A silent host must not hold up the box that runs. News of that host wakes this keeper.
      if ((await this.isInReach(berth)) && !(await this.tools.engines.isUp(berth.host))) continue;
      await this.remove(berth);
      await this.log.record(containerDiscarded(berth.generation));
    }
  }

  /** A lost host is cleared when it returns. */
  private async remove(berth: Berth): Promise<void> {
    if (await this.isInReach(berth))
      await this.tools.containers.remove(this.log.containerOf(berth));
  }

  /** Its agent may still be at a turn that was reported as failed long ago. */
  private async fence(box: Box): Promise<void> {
    await this.tools.containers.stop(this.log.containerOf(box), box.source);
    await this.log.record(boxFenced(box.generation));
  }

  private async isInReach({ host }: Berth): Promise<boolean> {
    return host !== undefined && !(await this.tools.engines.isLost(host));
  }

  private async serveOrFail(box: Box): Promise<void> {
    try {
      if (this.fault) throw this.fault;
      await this.serve(box);
    } catch (error) {
      // The session is deleted, and the order to remove its box is on its way.
      if (isRefusal(error, 'not_found')) return;
      if (!(error instanceof BoxFault)) throw error;
      // Kept until the stop that follows, in case it cannot be recorded now.
      this.fault = error;
      await this.log.record(
        boxFailed(box.run, error.message, error instanceof HostLost ? error.host : undefined),
      );
    }
  }

  private async serve(loaded: Box): Promise<void> {
    if (loaded.hasContainer && !(await this.isInReach(loaded)))
      throw new HostLost(present(loaded.host, 'host'));
    if (loaded.isAdrift) await this.fence(loaded);

    const { connection } = this;
    if (!connection) {
      this.brief.prefetch();
      const placed = await this.starter.ensurePlaced(loaded);
      const isLinked = (await this.starter.ensureRunning(placed)) && (await this.connect(placed));
      // Greeting a new daemon may have ended the turn, so look again.
      if (isLinked) this.loop.wake();
      else this.wakeShortly();
      return;
    }
    let box = loaded;
    if (box.turn && !box.turn.handedOver) {
      this.brief.renew();
      box = await this.log.record(handOverTurn);
    }
    connection.order(await this.brief.ordersFor(box));
    // So that they are at hand when the agent answers.
    void this.brief.secrets.get();
    await this.starter.updateNetwork(box);
  }

  private async connect(box: Box): Promise<boolean> {
    const socket = await this.tools.containers.dialDaemon(this.log.containerOf(box));
    const connection = new Connection(socket, this.tools, this.log, this.brief);
    this.connection = connection;
    let isGreeted = false;
    try {
      isGreeted = await connection.open(box.run, {
        stored: (records) => this.noteStored(records),
        ended: (error) => this.noteEnd(connection, error),
      });
    } finally {
      if (!isGreeted) await this.disconnect();
    }
    // A box that was ready before this keeper came will not say so again.
    if (isGreeted && box.actual === 'started') this.meter.measureSoon();
    this.silentDials = isGreeted ? 0 : this.silentDials + 1;
    if (this.silentDials < MAX_SILENT_DIALS) return isGreeted;
    throw new BoxFault("The box's daemon does not answer. Resume the session to restart it.");
  }

  private async stop(box: Box, stopping: AbortSignal): Promise<void> {
    const id = this.log.containerOf(box);
    // Without a container there is nothing to stop, and no reason to wait for a silent host.
    const isThere = box.hasContainer && (await this.isInReach(box));
    const is = isThere ? (await this.tools.containers.stateOf(id)).is : 'missing';
    // Stopping would cut into the snapshot that has paused it.
    if (is === 'paused') {
      this.wakeShortly();
      return;
    }

    if (box.turn?.handedOver && is === 'running') {
      await this.windDown(box, stopping).catch((err: unknown) =>
        this.tools.logger.warn({ err, sessionId: this.sessionId }, 'Stopping a box in its turn'),
      );
    }
    await this.disconnect();
    if (isThere) await this.tools.containers.stop(id, box.source);
    const adrift = box.hasContainer && !isThere ? box.generation : undefined;
    await this.log.record(boxStopped(box.runToStop ?? box.run, adrift));
    this.reset();
  }

  /** The agent gets to end its cancelled turn in order, and its last words are stored. */
  private async windDown(box: Box, stopping: AbortSignal): Promise<void> {
    if (!this.connection && !(await this.connect(box))) return;
    const orders = await this.brief.ordersFor(box);
    this.connection?.order(orders);
    await this.log.awaitTurnEnd(CANCEL_GRACE_MS, stopping);
  }

  private noteStored(records: readonly BoxRecord[]): void {
    if (!records.some(({ fact }) => fact.case === 'ready' || fact.case === 'turnResult')) return;
    this.starter.settle();
    this.meter.measureSoon();
  }

  private noteEnd(connection: Connection, err: unknown): void {
    if (this.connection !== connection) return;
    this.connection = undefined;
    if (err instanceof BoxFault) this.fault = err;
    else if (err)
      this.tools.logger.warn({ err, sessionId: this.sessionId }, "Could not store a box's records");
    this.wakeShortly();
  }

  private async disconnect(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    await connection?.close();
  }

  /** The next run starts with a clean slate. */
  private reset(): void {
    this.fault = undefined;
    this.silentDials = 0;
    this.starter.settle();
    this.brief.forget();
  }

  private wakeShortly(): void {
    setTimeout(this.loop.wake, SHORTLY_MS).unref();
  }
}
