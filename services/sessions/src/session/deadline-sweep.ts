import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { newCaller } from '@sessionboxer/contracts';
import { EventStore, Loop } from '@sessionboxer/event-store';
import { type Logger, LOGGER } from '@sessionboxer/service-kit';
import { LessThanOrEqual } from 'typeorm';
import { passDeadlines } from './deadlines.js';
import { runOnSession } from './run-on-session.js';
import { sessionRows } from './sessions.projection.js';

const SWEEP_INTERVAL_MS = 2_000;

/** Deadlines are rows, so they outlast a restart. Of two replicas, the second finds nothing to do. */
@Injectable()
export class DeadlineSweep implements OnModuleInit, OnModuleDestroy {
  private readonly loop: Loop;

  constructor(
    private readonly store: EventStore,
    @Inject(LOGGER) logger: Logger,
  ) {
    this.loop = new Loop('pass deadlines', SWEEP_INTERVAL_MS, logger, () => this.sweep());
  }

  onModuleInit(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  private async sweep(): Promise<void> {
    const now = new Date();
    const due = await this.store.acrossTenants(({ manager }) =>
      manager.find(sessionRows, {
        select: { tenantId: true, id: true },
        where: { dueAt: LessThanOrEqual(now) },
      }),
    );
    for (const { tenantId, id } of due) {
      await this.store.transact(newCaller(tenantId), (tx) =>
        runOnSession(tx, id, passDeadlines(now.getTime())),
      );
    }
  }
}
