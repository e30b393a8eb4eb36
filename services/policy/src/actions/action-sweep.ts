import { Inject, Injectable } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { type Logger, LOGGER, Sweep } from '@sessionboxer/service-kit';
import { Actions } from './actions.js';
import { actionRows } from './actions.projection.js';

/** Expires cards, and finishes the actions that a crash or an outage has interrupted. */
@Injectable()
export class ActionSweep extends Sweep {
  constructor(
    store: EventStore,
    private readonly actions: Actions,
    @Inject(LOGGER) logger: Logger,
  ) {
    super(store, actionRows, logger);
  }

  protected attend(caller: Caller, id: string): Promise<unknown> {
    return this.actions.advance(caller, id);
  }
}
