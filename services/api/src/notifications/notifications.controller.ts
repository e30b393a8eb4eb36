import { Controller, Get, Query } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Authenticated } from '../auth/authentication.js';
import { Operation } from '../openapi/operation.js';
import { type Page, type PageQuery, pageQuery, pageView } from '../shapes/page.js';
import { presentTime, timeView } from '../shapes/time.js';

const notificationView = z
  .object({ id: z.string(), sessionId: z.string(), text: z.string(), createdAt: timeView })
  .meta({ id: 'Notification' });

@Controller('v1/notifications')
export class NotificationsController {
  constructor(private readonly services: Services) {}

  @Get()
  @Operation(
    'List what agents have wanted people to know, newest first',
    200,
    pageView(notificationView),
  )
  async listNotifications(
    @Authenticated() caller: Caller,
    @Query({ schema: pageQuery }) query: PageQuery,
  ): Promise<Page<z.output<typeof notificationView>>> {
    const { notifications, next = null } = await this.services.notifications.listNotifications(
      query,
      onBehalfOf(caller),
    );
    const items = notifications.map(({ id, sessionId, text, createdAt }) => ({
      id,
      sessionId,
      text,
      createdAt: presentTime(createdAt),
    }));
    return { items, next };
  }
}
