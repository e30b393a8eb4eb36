import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type ListNotificationsRequest,
  type NotificationPage,
  NotificationPageSchema,
  NotificationRaisedSchema,
  NotificationService,
  type NotifyRequest,
  speakerOf,
} from '@sessionboxer/contracts';
import { EventStore, newestFirst } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { notifications } from './notifications.js';
import { notificationRows } from './notifications.projection.js';

@Controller()
export class NotificationsController implements ServiceImpl<typeof NotificationService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(NotificationService, this);
  }

  async notify({ text }: NotifyRequest, context: HandlerContext): Promise<object> {
    const caller = callerOf(context);
    const raised = create(NotificationRaisedSchema, { id: caller.requestId, text });
    await this.store.transact(caller, async (tx) => {
      if (await tx.claim(raised.id))
        await tx.execute(notifications, speakerOf(caller), () => [raised]);
    });
    return {};
  }

  async listNotifications(
    request: ListNotificationsRequest,
    context: HandlerContext,
  ): Promise<NotificationPage> {
    const { rows, next } = await this.store.transact(callerOf(context), ({ manager, tenantId }) =>
      newestFirst(manager, notificationRows, { tenantId }, request),
    );
    return create(NotificationPageSchema, { notifications: rows.map(({ view }) => view), next });
  }
}
