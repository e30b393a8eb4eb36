import { create } from '@bufbuild/protobuf';
import { NotificationRaisedSchema, NotificationsErasedSchema } from '@sessionboxer/contracts';
import type { Aggregate, Transaction } from '@sessionboxer/event-store';

const EVENTS = [NotificationRaisedSchema, NotificationsErasedSchema];

export type NotificationEventSchema = (typeof EVENTS)[number];

/** What one session's agent has wanted people to know. The state is whether there is any. */
export const notifications: Aggregate<boolean, NotificationEventSchema> = {
  kind: 'notifications',
  revision: 1,
  events: EVENTS,
  initial: false,
  evolve: (_state, event) => event.$typeName === 'automations.v1.NotificationRaised',
};

export async function eraseNotifications(tx: Transaction, sessionId: string): Promise<void> {
  await tx.execute(notifications, sessionId, (hasAny) =>
    hasAny ? [create(NotificationsErasedSchema)] : [],
  );
  await tx.stream(notifications.kind, sessionId).eraseHistory();
}
