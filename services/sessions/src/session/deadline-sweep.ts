import { Inject, Injectable } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { type Logger, LOGGER, Sweep } from '@sessionboxer/service-kit';
import { LessThanOrEqual } from 'typeorm';
import { fallAsleep } from '../lifecycle/sleep.js';
import { passDeadlines } from './deadlines.js';
import { runOnSession } from './run-on-session.js';
import { session } from './session.js';
import { sessionRows } from './sessions.projection.js';

@Injectable()
export class DeadlineSweep extends Sweep {
  constructor(store: EventStore, @Inject(LOGGER) logger: Logger) {
    super(store, sessionRows, logger);
  }

  protected attend(caller: Caller, id: string): Promise<unknown> {
    return this.store.transact(caller, async (tx) => {
      await tx.stream(session.kind, id).lock();
      // Something may have happened since the sweep read it, and put off the box's sleep.
      const due = { tenantId: tx.tenantId, id, dueAt: LessThanOrEqual(new Date(Date.now())) };
      const isDue = await tx.manager.existsBy(sessionRows, due);
      if (isDue) await runOnSession(tx, id, fallAsleep, passDeadlines(Date.now()));
    });
  }
}
