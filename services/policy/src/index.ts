import { Module } from '@nestjs/common';
import { CardShownSchema } from '@sessionboxer/contracts';
import type { ServiceDefinition } from '@sessionboxer/service-kit';
import { Policy1798156803000 } from './1798156803000-policy.js';
import { ActionSweep } from './actions/action-sweep.js';
import { Actions } from './actions/actions.js';
import { actionsProjection } from './actions/actions.projection.js';
import { ApprovalsController } from './actions/approvals.controller.js';
import { AUDITED } from './audited.js';
import { policyConfig } from './config.js';
import { DeedsController } from './deeds/deeds.controller.js';
import { Deeds } from './deeds/deeds.js';
import { SessionNews } from './session-news.js';
import { ToolAccessController } from './tool-access/tool-access.controller.js';

@Module({
  controllers: [ToolAccessController, DeedsController, ApprovalsController],
  providers: [Deeds, Actions, ActionSweep, SessionNews],
})
class PolicyModule {}

export const service: ServiceDefinition = {
  name: 'policy',
  config: policyConfig,
  storage: {
    migrations: [Policy1798156803000],
    projections: [actionsProjection],
    published: [CardShownSchema],
    audited: AUDITED,
  },
  consumes: ['sessions', 'tenants'],
  modules: [PolicyModule],
};
