import { Module } from '@nestjs/common';
import { APP_FILTER, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import type { ServiceDefinition } from '@sessionboxer/service-kit';
import { Api1798156801000 } from './1798156801000-api.js';
import { AdminController } from './admin/admin.controller.js';
import { AgentSetupController } from './agent-setup/agent-setup.controller.js';
import { AgentsController } from './agents/agents.controller.js';
import { ApprovalsController } from './approvals/approvals.controller.js';
import { AttachmentsController } from './attachments/attachments.controller.js';
import { apiConfig } from './config.js';
import { CredentialsController } from './credentials/credentials.controller.js';
import { DiffController } from './diff/diff.controller.js';
import { DownloadsController } from './downloads/downloads.controller.js';
import { ForksController } from './forks/forks.controller.js';
import { HealthController } from './health/health.controller.js';
import { launch } from './http/launch.js';
import { OpenRequests } from './http/open-requests.js';
import { IdempotencyInterceptor } from './idempotency/idempotency.interceptor.js';
import { KeyedRequests } from './idempotency/keyed-requests.js';
import { InputPipe } from './input/input.pipe.js';
import { MessagesController } from './messages/messages.controller.js';
import { NetworkController } from './network/network.controller.js';
import { NotificationsController } from './notifications/notifications.controller.js';
import { OffersController } from './offers/offers.controller.js';
import { ProblemFilter } from './problems/problem.filter.js';
import { QuestionsController } from './questions/questions.controller.js';
import { QueueController } from './queue/queue.controller.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { SecretsController } from './secrets/secrets.controller.js';
import { SessionsController } from './sessions/sessions.controller.js';
import { SettingsController } from './settings/settings.controller.js';
import { SnapshotsController } from './snapshots/snapshots.controller.js';
import { TranscriptController } from './transcript/transcript.controller.js';

@Module({
  controllers: [
    SessionsController,
    MessagesController,
    AttachmentsController,
    QuestionsController,
    OffersController,
    QueueController,
    TranscriptController,
    SnapshotsController,
    DiffController,
    DownloadsController,
    NetworkController,
    ForksController,
    ApprovalsController,
    SchedulesController,
    NotificationsController,
    SettingsController,
    AgentsController,
    CredentialsController,
    AgentSetupController,
    SecretsController,
    AdminController,
    HealthController,
  ],
  providers: [
    OpenRequests,
    KeyedRequests,
    { provide: APP_FILTER, useClass: ProblemFilter },
    { provide: APP_INTERCEPTOR, useClass: IdempotencyInterceptor },
    { provide: APP_PIPE, useValue: new InputPipe() },
  ],
})
class ApiModule {}

export const service: ServiceDefinition = {
  name: 'api',
  config: apiConfig,
  storage: { migrations: [Api1798156801000] },
  consumes: [],
  modules: [ApiModule],
  launch,
};
