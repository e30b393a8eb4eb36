import 'reflect-metadata';
import { type DynamicModule, Module, type ValueProvider } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EventStore, Inbox, Leases, OutboxRelay } from '@sessionboxer/event-store';
import {
  type EventTransport,
  type InProcessHub,
  KafkaTransport,
  refuseDeafReactions,
} from '@sessionboxer/messaging';
import { AuditController } from './audit.controller.js';
import { addressesIn, type CommonConfig, CONFIG } from './config/common-config.js';
import { ConfigError, type Environment, readConfig } from './config/read-config.js';
import { formatHostPort } from './config/settings.js';
import { createLogger, type Logger, LOGGER, nestLogger } from './logging.js';
import { Gauges } from './monitor/gauges.js';
import type { Monitor } from './monitor/monitor.js';
import { observeEvents } from './monitor/observe-events.js';
import { OperationsController, TRANSPORT } from './operations.controller.js';
import { Readiness } from './readiness.js';
import { RpcServer } from './rpc/rpc-server.js';
import { Services } from './rpc/services.js';
import type { ServiceDefinition } from './service-definition.js';
import { TouchesController } from './touches.controller.js';

export interface StartOptions {
  readonly env: Environment;
  /** For services that share a process. Without it, events travel by Kafka. */
  readonly hub?: InProcessHub;
  readonly monitor?: Monitor;
}

export interface RunningService {
  stop(): Promise<void>;
}

@Module({ controllers: [OperationsController, AuditController, TouchesController] })
class ServiceModule {}

/** Whatever it has started is stopped in reverse order, also when a later step fails. */
export async function startService(
  service: ServiceDefinition,
  { env, hub, monitor }: StartOptions,
): Promise<RunningService> {
  const config = readConfig(service.config, env);
  if (!hub && config.SESSIONBOXER_KAFKA_BROKERS.length === 0) {
    throw new ConfigError(['SESSIONBOXER_KAFKA_BROKERS is not set: give host:port of a broker.']);
  }
  const logger = createLogger(service.name, config.SESSIONBOXER_LOG_LEVEL);
  await using started = new AsyncDisposableStack();

  const store = await EventStore.open({
    ...service.storage,
    url: config.SESSIONBOXER_DATABASE_URL,
    schema: service.name.replace('-', '_'),
    logger,
  });
  started.defer(() => store.close());
  const leases = started.adopt(new Leases(store, logger), (it) => it.stop());
  const services = started.adopt(new Services(config), (it) => it.close());
  const inbox = started.adopt(new Inbox(store, logger), (it) => it.stop());
  const readiness = new Readiness();
  readiness.require('PostgreSQL', () => store.checkConnections());

  const transport = await connectTransport(service, config, logger, hub);
  if (transport) {
    const resent = (await transport.isBlank()) ? await store.resendRecent() : 0;
    if (resent > 0) logger.warn({ resent }, 'Kafka has none of our events, so the latest go again');
    const relay = new OutboxRelay(store, leases, logger, (events) => transport.publish(events));
    // A publish that waits for the hub to open ends only when the transport closes.
    started.defer(async () => {
      await Promise.all([relay.stop(), transport.close()]);
    });
    readiness.require('Events', () => {
      const problem = transport.problem();
      if (problem !== undefined) throw new Error(problem);
    });
  }

  const rpc = new RpcServer(config.SESSIONBOXER_INTERNAL_TOKEN, logger, {
    service: service.name,
    seemsReady: () => readiness.seemsReady(),
  });
  const root = rootModule(service, [
    { provide: CONFIG, useValue: config },
    { provide: LOGGER, useValue: logger },
    { provide: TRANSPORT, useValue: transport ?? null },
    ...[store, leases, services, inbox, readiness, rpc].map((useValue) => ({
      provide: useValue.constructor,
      useValue,
    })),
  ]);
  const options = { logger: nestLogger(logger), abortOnError: false } as const;
  const app = await (service.launch?.(root, options, config) ??
    NestFactory.createApplicationContext(root, options));
  started.defer(() => app.close());

  refuseDeafReactions(service.name, (type) => inbox.reactsTo(type));
  await transport?.subscribe(service.consumes, observeEvents(service.name, inbox, logger));
  inbox.start();
  if (service.name !== 'api') {
    // Services that share a process cannot share a port.
    const chosen = hub ? undefined : config.SESSIONBOXER_LISTEN_ADDRESS;
    await rpc.listen(chosen ?? addressesIn(config)[service.name][0]);
    started.defer(() => rpc.close());
  }

  const gauges = new Gauges(service.name, { store, leases, readiness, transport });
  monitor?.watch(service.name, { readiness, measure: () => gauges.measure() });
  readiness.phase = 'serving';
  logger.info('Started');
  const running = started.move();
  return {
    async stop() {
      readiness.phase = 'stopping';
      logger.info('Stopping');
      await running.disposeAsync();
      logger.info('Stopped');
    },
  };
}

function rootModule(service: ServiceDefinition, providers: ValueProvider[]): DynamicModule {
  return {
    module: ServiceModule,
    global: true,
    imports: [...service.modules],
    providers,
    exports: providers.map((provider) => provider.provide),
  };
}

async function connectTransport(
  { name, consumes, storage }: ServiceDefinition,
  config: CommonConfig,
  logger: Logger,
  hub?: InProcessHub,
): Promise<EventTransport | undefined> {
  if (consumes.length === 0 && !storage.published?.length) return undefined;
  return (
    hub?.connect(name) ??
    KafkaTransport.connect({
      brokers: config.SESSIONBOXER_KAFKA_BROKERS.map(formatHostPort),
      installation: config.SESSIONBOXER_INSTALLATION,
      service: name,
      logger,
    })
  );
}
