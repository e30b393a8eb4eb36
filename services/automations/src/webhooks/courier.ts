import { Inject, Injectable } from '@nestjs/common';
import type { Caller, Delivery } from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import {
  Destinations,
  type Logger,
  LOGGER,
  onBehalfOf,
  Services,
  Sweep,
} from '@sessionboxer/service-kit';
import { deliveryRows } from './deliveries.projection.js';
import { delivery, endAttempt, forget, passDeadline } from './delivery.js';
import { post } from './post.js';
import { webhooks } from './webhooks.js';

/** So that a receiver which hangs holds up only its own deliveries. */
const ATTEMPTS_PER_WEBHOOK = 8;

@Injectable()
export class Courier extends Sweep {
  private readonly underWay = new Map<Promise<void>, string>();

  constructor(
    store: EventStore,
    private readonly services: Services,
    private readonly destinations: Destinations,
    @Inject(LOGGER) logger: Logger,
  ) {
    super(store, deliveryRows, logger);
  }

  override async onModuleDestroy(): Promise<void> {
    await super.onModuleDestroy();
    await Promise.all(this.underWay.keys());
  }

  protected async attend(caller: Caller, id: string): Promise<void> {
    const begun = await this.store.transact(caller, async (tx) => {
      const { webhookId } = (await tx.load(delivery, id)) ?? {};
      const webhook = (await tx.load(webhooks, tx.tenantId)).find((it) => it.id === webhookId);
      if (webhook && this.isBusy(webhook.id)) return undefined;
      const { events, state } = await tx.execute(
        delivery,
        id,
        webhook ? passDeadline(Date.now()) : forget,
      );
      if (!state) await tx.stream(delivery.kind, id).eraseAfter(0);
      const isDue = events.some((event) => event.$typeName === 'automations.v1.AttemptBegun');
      return isDue && state && webhook ? { state, url: new URL(webhook.url) } : undefined;
    });
    if (!begun) return;
    const attempt = this.attempt(caller, begun.url, begun.state)
      .catch((err: unknown) => this.logger.warn({ err, id }, 'Could not deliver to a webhook'))
      .finally(() => this.underWay.delete(attempt));
    this.underWay.set(attempt, begun.state.webhookId);
  }

  private isBusy(webhookId: string): boolean {
    return (
      [...this.underWay.values()].filter((it) => it === webhookId).length >= ATTEMPTS_PER_WEBHOOK
    );
  }

  private async attempt(caller: Caller, url: URL, due: Delivery): Promise<void> {
    const named = { name: due.webhookId };
    const { key } = await this.services.secrets.openSigningSecret(named, onBehalfOf(caller));
    const answer = await post(this.destinations, url, due, key);
    await this.store.transact(caller, (tx) =>
      tx.execute(delivery, due.id, endAttempt(answer, Date.now())),
    );
  }
}
