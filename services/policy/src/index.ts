import { Module } from '@nestjs/common';
import { commonConfig, type ServiceDefinition } from '@sessionboxer/service-kit';
import { ToolAccessController } from './tool-access/tool-access.controller.js';

@Module({ controllers: [ToolAccessController] })
class PolicyModule {}

export const service: ServiceDefinition = {
  name: 'policy',
  config: commonConfig,
  storage: {},
  consumes: ['sessions'],
  modules: [PolicyModule],
};
