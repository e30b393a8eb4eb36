import { Module } from '@nestjs/common';
import { commonConfig, type ServiceDefinition } from '@sessionboxer/service-kit';
import { Automations1798156803000 } from './1798156803000-automations.js';
import { NotificationsController } from './notifications/notifications.controller.js';
import { notificationsProjection } from './notifications/notifications.projection.js';
import { Runner } from './schedules/runner.js';
import { ScheduleChecks } from './schedules/schedule-checks.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { schedulesProjection } from './schedules/schedules.projection.js';
import { SessionNews } from './session-news.js';

@Module({
  controllers: [SchedulesController, NotificationsController],
  providers: [Runner, ScheduleChecks, SessionNews],
})
class AutomationsModule {}

export const service: ServiceDefinition = {
  name: 'automations',
  config: commonConfig,
  storage: {
    migrations: [Automations1798156803000],
    projections: [schedulesProjection, notificationsProjection],
  },
  consumes: ['sessions'],
  modules: [AutomationsModule],
};
