import { Module } from '@nestjs/common';
import { AgentActedSchema } from '@sessionboxer/contracts';
import { commonConfig, type ServiceDefinition } from '@sessionboxer/service-kit';
import { ExchangeController } from './exchange/exchange.controller.js';
import { Toolbox } from './exchange/toolbox.js';

@Module({ controllers: [ExchangeController], providers: [Toolbox] })
class McpGatewayModule {}

export const service: ServiceDefinition = {
  name: 'mcp-gateway',
  config: commonConfig,
  storage: { published: [AgentActedSchema] },
  consumes: ['sessions'],
  modules: [McpGatewayModule],
};
