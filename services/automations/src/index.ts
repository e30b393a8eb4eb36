import { Module } from '@nestjs/common';
import { Destinations, egressConfig, type ServiceDefinition } from '@sessionboxer/service-kit';
import { Automations1798156803000 } from './1798156803000-automations.js';
import { Deliveries1798156804100 } from './1798156804100-deliveries.js';
import { AUDITED } from './audited.js';
import { NotificationsController } from './notifications/notifications.controller.js';
import { notificationsProjection } from './notifications/notifications.projection.js';
import { Runner } from './schedules/runner.js';
import { ScheduleChecks } from './schedules/schedule-checks.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { schedulesProjection } from './schedules/schedules.projection.js';
import { SessionNews } from './session-news.js';
import { Announcer } from './webhooks/announcer.js';
import { Courier } from './webhooks/courier.js';
import { deliveriesProjection } from './webhooks/deliveries.projection.js';
import { WebhooksController } from './webhooks/webhooks.controller.js';

@Module({
  controllers: [SchedulesController, NotificationsController, WebhooksController],
  providers: [Runner, ScheduleChecks, SessionNews, Destinations, Announcer, Courier],
})
class AutomationsModule {}

export const service: ServiceDefinition = {
  name: 'automations',
  config: egressConfig,
  storage: {
    migrations: [Automations1798156803000, Deliveries1798156804100],
    projections: [schedulesProjection, notificationsProjection, deliveriesProjection],
    audited: AUDITED,
  },
  consumes: ['sessions', 'snapshots', 'policy', 'tenants'],
  modules: [AutomationsModule],
};
