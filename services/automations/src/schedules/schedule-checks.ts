import { Injectable } from '@nestjs/common';
import {
  AGENT_LIMITS,
  type Caller,
  type Grant,
  LIMITS,
  present,
  Refusal,
  type Task,
} from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { scheduleRows } from './schedules.projection.js';

/** What a schedule needs besides a sound plan. */
@Injectable()
export class ScheduleChecks {
  constructor(private readonly services: Services) {}

  /** So that a task which cannot run is refused now, and not at three in the morning. */
  async checkTask(caller: Caller, { kind }: Task): Promise<void> {
    const { sessions } = this.services;
    if (kind.case !== 'message') {
      // A run has no person behind it, and so no person's own credentials.
      const actor = caller.actor && { ...caller.actor, userId: undefined };
      await sessions
        .checkSession(present(kind.value, 'task'), onBehalfOf({ ...caller, actor }))
        .catch((error: unknown) =>
          Refusal.within('action', () => {
            throw error;
          }),
        );
      return;
    }
    if (kind.value.text.trim() === '')
      throw Refusal.invalidField('action.text', 'give more than spaces.');
    await sessions.getSession({ sessionId: kind.value.sessionId }, onBehalfOf(caller));
  }

  /** It holds until the transaction ends. */
  async checkRoom(tx: Transaction, grant: Grant | undefined): Promise<void> {
    const { manager, tenantId } = tx;
    await tx.stream('schedules', tenantId).lock();
    if (
      grant &&
      (await manager.countBy(scheduleRows, { tenantId, ownerId: grant.sessionId })) >=
        AGENT_LIMITS.schedules
    ) {
      const message = `An agent may have ${AGENT_LIMITS.schedules} schedules. Ask the user to delete one.`;
      throw new Refusal('conflict', 'too_many_schedules', message);
    }
    if ((await manager.countBy(scheduleRows, { tenantId })) >= LIMITS.schedules) {
      const message = `A tenant may have ${LIMITS.schedules} schedules. Delete one first.`;
      throw new Refusal('conflict', 'too_many_schedules', message);
    }
  }
}
