import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { keyOf, OTHER_REPLICA, Refusal, streamName } from '@sessionboxer/contracts';
import { type Lease, Leases, Loop } from '@sessionboxer/event-store';
import { box, PROFILE, SETTINGS } from '../box/box.js';
import { type BoxRow, boxRows } from '../box/boxes.projection.js';
import { Caretaker } from '../hosts/caretaker.js';
import { FLEET_STREAM } from '../hosts/engines.js';
import type { LinkedBox } from '../workbench/linked-box.js';
import { BoxKeeper } from './box-keeper.js';
import { KeeperTools } from './keeper-tools.js';

// How soon the boxes of a replica that has died are taken over.
const SWEEP_INTERVAL_MS = 2_000;

/** Sees to it that each box that needs a keeper has one, in this replica or another. */
@Injectable()
export class Keepers implements OnModuleInit, OnModuleDestroy {
  private readonly keepers = new Map<string, { keeper: BoxKeeper; gone: Promise<void> }>();
  private readonly adoption: Loop;

  constructor(
    private readonly tools: KeeperTools,
    private readonly leases: Leases,
    private readonly caretaker: Caretaker,
  ) {
    this.adoption = new Loop('adopt boxes', SWEEP_INTERVAL_MS, tools.logger, () => this.adopt());
  }

  onModuleInit(): void {
    this.tools.store.notifications.onAny((name) => this.hear(name));
    this.adoption.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.adoption.stop();
    for (const { keeper } of this.keepers.values()) keeper.finish();
    await Promise.all([...this.keepers.values()].map(({ gone }) => gone));
  }

  /** Refuses unless this replica holds the box's link, and the caller then asks the next. */
  linkedBox(tenantId: string, sessionId: string): LinkedBox {
    const keeper = this.keepers.get(sessionId)?.keeper;
    const linked = keeper?.tenantId === tenantId ? keeper.linkedBox : undefined;
    if (linked) return linked;
    throw new Refusal('unavailable', OTHER_REPLICA, 'The box is not connected. Try again shortly.');
  }

  /** False unless this replica has the box's link, and will pass a turn on at once. */
  prepareForTurn(sessionId: string, briefDigest?: string): boolean {
    return this.keepers.get(sessionId)?.keeper.prepareForTurn(briefDigest) ?? false;
  }

  private hear(name: string | undefined): void {
    if (name === undefined || name === streamName(SETTINGS, keyOf(name))) {
      for (const { keeper } of this.keepers.values())
        if (name === undefined || keeper.tenantId === keyOf(name)) keeper.settingsChanged();
    }
    if (name === undefined) {
      for (const { keeper } of this.keepers.values()) keeper.sessionChanged();
      return;
    }
    if (name === FLEET_STREAM) for (const { keeper } of this.keepers.values()) keeper.boxChanged();
    const sessionId = keyOf(name);
    const keeper = this.keepers.get(sessionId)?.keeper;
    if (name === streamName(PROFILE, sessionId)) keeper?.sessionChanged();
    if (name !== streamName(box.kind, sessionId)) return;
    if (keeper) keeper.boxChanged();
    else this.adoption.wake();
  }

  private async adopt(): Promise<void> {
    const wanting = await this.tools.store.acrossTenants(({ manager }) =>
      manager.findBy(boxRows, { needsKeeper: true }),
    );
    const unkept = wanting.filter(({ sessionId }) => !this.keepers.has(sessionId));
    const leaseOf = ({ sessionId }: BoxRow): string => streamName(box.kind, sessionId);
    const vacant = await this.leases.vacantAmong(unkept.map(leaseOf));
    for (const row of unkept.filter((it) => vacant.has(leaseOf(it)))) {
      const lease = await this.leases.tryAcquire(leaseOf(row));
      if (!lease) continue;
      const keeper = new BoxKeeper(this.tools, lease, row.tenantId, row.sessionId);
      this.keepers.set(row.sessionId, {
        keeper,
        gone: this.retireWhenDone(row.sessionId, keeper, lease),
      });
    }
  }

  private async retireWhenDone(sessionId: string, keeper: BoxKeeper, lease: Lease): Promise<void> {
    await keeper.finished;
    const isDeposed = lease.lost.aborted;
    await keeper.retire(this.tools.config.SESSIONBOXER_DRAIN_SECONDS * 1_000);
    this.keepers.delete(sessionId);
    // Until it knew, it may have made a container for a box that its successor has removed.
    if (isDeposed) this.caretaker.tendNow();
    // The box may have been given a new task meanwhile.
    this.adoption.wake();
  }
}
