import { Inject, Injectable } from '@nestjs/common';
import { type Caller, VERIFICATION_LIMITS } from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { type Logger, LOGGER, Sweep } from '@sessionboxer/service-kit';
import { LessThanOrEqual } from 'typeorm';
import { addEntries, lockTranscript } from '../transcript/transcript-store.js';
import { abortOpenRun } from './follow-session.js';
import { verificationRows } from './verifications.projection.js';

const REASON = `The agent took no step in it for ${VERIFICATION_LIMITS.quietMinutes} minutes.`;

/** Aborts the runs that their agents have forgotten. */
@Injectable()
export class QuietRunSweep extends Sweep {
  constructor(store: EventStore, @Inject(LOGGER) logger: Logger) {
    super(store, verificationRows, logger);
  }

  protected attend(caller: Caller, id: string): Promise<void> {
    return this.store.transact(caller, async (tx) => {
      const due = { tenantId: tx.tenantId, id, dueAt: LessThanOrEqual(new Date(Date.now())) };
      const row = await tx.manager.findOneBy(verificationRows, due);
      if (!row) return;
      const count = await lockTranscript(tx, row.sessionId);
      // A step may have come while this waited for the lock.
      if (await tx.manager.existsBy(verificationRows, due))
        await addEntries(tx, row.sessionId, count, await abortOpenRun(tx, row.sessionId, REASON));
    });
  }
}
