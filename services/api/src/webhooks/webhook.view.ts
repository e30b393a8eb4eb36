import { type Delivery, DeliveryState, TOPIC_NAMES, type Webhook } from '@sessionboxer/contracts';
import { z } from 'zod';
import { presentTime, timeView } from '../shapes/time.js';
import { Words } from '../shapes/words.js';

export const topics = new Words(TOPIC_NAMES);

const states = new Words([
  ['pending', DeliveryState.PENDING],
  ['delivered', DeliveryState.DELIVERED],
  ['failed', DeliveryState.FAILED],
]);

export const webhookView = z
  .object({ id: z.string(), url: z.string(), events: z.array(topics.word), createdAt: timeView })
  .meta({ id: 'Webhook' });

export const createdWebhookView = webhookView
  .extend({ secret: z.string().describe('For checking signatures. Shown only here.') })
  .meta({ id: 'CreatedWebhook' });

export const deliveryView = z
  .object({
    id: z.string().describe('Its `webhook-id`.'),
    event: topics.word,
    body: z.string(),
    state: states.word,
    attempts: z.array(
      z.object({ at: timeView, status: z.int().max(999).nullable(), error: z.string().nullable() }),
    ),
    nextAttemptAt: timeView.nullable(),
    createdAt: timeView,
  })
  .meta({ id: 'Delivery' });

export type WebhookView = z.output<typeof webhookView>;
export type CreatedWebhookView = z.output<typeof createdWebhookView>;
export type DeliveryView = z.output<typeof deliveryView>;

export function presentWebhook(webhook: Webhook): WebhookView {
  const { id, url, createdAt } = webhook;
  const events = webhook.topics.map((topic) => topics.of(topic));
  return { id, url, events, createdAt: presentTime(createdAt) };
}

export function presentDelivery(delivery: Delivery): DeliveryView {
  const { id, body, state } = delivery;
  return {
    id,
    event: topics.of(delivery.topic),
    body,
    state: states.of(state),
    attempts: delivery.attempts.map(({ at, status = null, error = null }) => ({
      at: presentTime(at),
      status,
      error,
    })),
    nextAttemptAt: state === DeliveryState.PENDING ? presentTime(delivery.dueAt) : null,
    createdAt: presentTime(delivery.createdAt),
  };
}
