import { Inject, Injectable } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { type Logger, LOGGER, Sweep } from '@sessionboxer/service-kit';
import { passDeadlines } from './deadlines.js';
import { runOnSession } from './run-on-session.js';
import { sessionRows } from './sessions.projection.js';

@Injectable()
export class DeadlineSweep extends Sweep {
  constructor(store: EventStore, @Inject(LOGGER) logger: Logger) {
    super(store, sessionRows, logger);
  }

  protected attend(caller: Caller, id: string): Promise<unknown> {
    return this.store.transact(caller, (tx) => runOnSession(tx, id, passDeadlines(Date.now())));
  }
}
