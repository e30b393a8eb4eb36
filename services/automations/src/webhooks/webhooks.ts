import { create, type MessageShape } from '@bufbuild/protobuf';
import {
  LIMITS,
  present,
  Refusal,
  type Webhook,
  WebhookCreatedSchema,
  WebhookDeletedSchema,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';

const EVENTS = [WebhookCreatedSchema, WebhookDeletedSchema];

type WebhooksSchema = (typeof EVENTS)[number];
type WebhooksCommand = Decide<readonly Webhook[], MessageShape<WebhooksSchema>>;

/** All of a tenant's. */
export const webhooks: Aggregate<readonly Webhook[], WebhooksSchema> = {
  kind: 'webhooks',
  revision: 1,
  events: EVENTS,
  initial: [],
  evolve: (state, event) =>
    event.$typeName === 'automations.v1.WebhookCreated'
      ? [...state, present(event.webhook, 'webhook')]
      : state.filter(({ id }) => id !== event.webhookId),
};

export function checkedUrl(text: string): URL {
  const url = URL.parse(text.trim());
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const advice = 'give an http or https URL without a user, such as https://example.com/hook.';
  throw Refusal.invalidField('url', advice);
}

export function createWebhook(webhook: Webhook): WebhooksCommand {
  return (state) => {
    if (state.length < LIMITS.webhooks) return [create(WebhookCreatedSchema, { webhook })];
    const message = `A tenant has at most ${LIMITS.webhooks} webhooks. Delete one first.`;
    throw new Refusal('conflict', 'too_many_webhooks', message);
  };
}

export function deleteWebhook(webhookId: string): WebhooksCommand {
  return (state) => [create(WebhookDeletedSchema, { webhookId: webhookIn(state, webhookId).id })];
}

export function webhookIn(state: readonly Webhook[], webhookId: string): Webhook {
  const webhook = state.find(({ id }) => id === webhookId);
  if (webhook) return webhook;
  const message = 'There is no such webhook. See GET /v1/webhooks.';
  throw new Refusal('not_found', 'webhook_not_found', message);
}
