import { type Caller, type Envelope, newCaller, TurnOrderedSchema } from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { Activity } from '@sessionboxer/telemetry';
import { type Box, box } from '../box/box.js';

/**
 * A keeper is woken and not called, so it learns from the box's events which request a turn came
 * of. All that it does until the turn ends then belongs to that request.
 */
export class TurnTrace {
  private open?: { readonly messageId: string; readonly activity: Activity };

  constructor(
    private readonly tenantId: string,
    private readonly sessionId: string,
  ) {}

  async follow(tx: Transaction, loading: Promise<Box>): Promise<void> {
    const lastOrder = (): Promise<Envelope | undefined> =>
      tx.stream(box.kind, this.sessionId).last(TurnOrderedSchema.typeName);
    // Between turns, what wakes a keeper is mostly the next one.
    const [{ turn }, readAhead] = await Promise.all([loading, this.open ? undefined : lastOrder()]);
    const messageId = turn?.prompt.id;
    if (messageId === this.open?.messageId) return;
    this.end();
    if (messageId === undefined) return;
    const origin = readAhead ?? (await lastOrder());
    if (!origin) return;
    const attributes = {
      'sessionboxer.tenant.id': this.tenantId,
      'sessionboxer.session.id': this.sessionId,
      'sessionboxer.message.id': messageId,
    };
    const step = { service: 'agents-runtime', name: 'turn', kind: 'internal' } as const;
    this.open = { messageId, activity: new Activity({ ...step, origin, attributes }) };
  }

  caller(): Caller {
    const caller = newCaller(this.tenantId);
    const activity = this.open?.activity ?? Activity.current;
    return { ...caller, correlationId: activity?.correlationId ?? caller.correlationId };
  }

  run<T>(work: () => T): T {
    return this.open ? this.open.activity.run(work) : work();
  }

  end(): void {
    this.open?.activity.end();
    this.open = undefined;
  }
}
