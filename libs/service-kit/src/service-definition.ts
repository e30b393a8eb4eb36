import type { DynamicModule, INestApplicationContext, LoggerService, Type } from '@nestjs/common';
import type { Storage } from '@sessionboxer/event-store';
import type { z } from 'zod';
import type { CommonConfig } from './config/common-config.js';
import type { InnerServiceName, ServiceName } from './service-names.js';

export interface NestOptions {
  readonly logger: LoggerService;
  readonly abortOnError: false;
}

/**
 * All that a service says about itself. Its providers can inject `CONFIG`, `LOGGER`, `EventStore`,
 * `Inbox`, `Leases`, `Readiness`, `RpcServer` and `Services`.
 */
export interface ServiceDefinition<Config extends CommonConfig = CommonConfig> {
  readonly name: ServiceName;
  readonly config: z.ZodType<Config>;
  readonly storage: Storage;
  /** The services whose events its inbox gets. */
  readonly consumes: readonly InnerServiceName[];
  readonly modules: readonly Type[];
  /** For a service that needs more than an application context. It resolves once it listens. */
  launch?(
    root: DynamicModule,
    options: NestOptions,
    config: Config,
  ): Promise<INestApplicationContext>;
}
