import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DockerCli } from '../docker/docker-cli.js';
import type { Setup } from '../setup.js';
import { firstAvailable, type Source } from '../sources.js';
import { type Command, run } from '../system/command.js';
import { firstAnswer, freePort, LOOPBACK } from '../system/ports.js';
import { writePrivate } from '../system/private-file.js';
import { ServerProcess } from '../system/server-process.js';
import { configuredServer, reach } from './configured.js';
import { containerCommand, ranInContainer } from './container.js';
import { type KafkaProgram, provideKafkaProgram } from './kafka-program.js';

const IMAGE = 'apache/kafka:4.1.1';
const IMAGE_DATA_PATH = '/var/lib/kafka/data';
const DEFAULT_PORT = 9092;
const HEAP = '-Xmx512m';
// One small broker: a quick start matters more than peak speed.
const JVM_OPTIONS = [HEAP, '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

// Length 10, ApiVersions (18) version 0, correlation id 1, no client id.
const API_VERSIONS_REQUEST = Buffer.from('0000000a' + '0012' + '0000' + '00000001' + 'ffff', 'hex');

interface Ports {
  readonly broker: number;
  readonly controller: number;
}

/** Gives the list of brokers. */
export async function provideKafka(setup: Setup, docker: DockerCli): Promise<string> {
  const configured = await configuredServer(setup, {
    title: 'Kafka',
    variable: 'SESSIONBOXER_KAFKA_BROKERS',
    check: reachAnyBroker,
  });
  if (configured !== undefined) return configured;

  const ports = { broker: await freePort(), controller: await freePort() };
  const native: Source<Command> = async () =>
    nativeCommand(setup, await provideKafkaProgram(setup), ports);
  const container: Source<Command> = () =>
    containerCommand(setup, docker, {
      name: 'kafka',
      image: IMAGE,
      port: ports.broker,
      dataPath: IMAGE_DATA_PATH,
      env: {
        ...asImageVariables(properties(ports, '0.0.0.0', IMAGE_DATA_PATH)),
        KAFKA_HEAP_OPTS: HEAP,
      },
    });
  const withData = existsSync(join(setup.stateDir, 'kafka/data')) ? [native] : [native, container];
  const command = await firstAvailable(setup, {
    name: 'Kafka',
    sources: ranInContainer(setup, 'kafka') ? [container] : withData,
    advice: 'Install Java 17 or later and Maven, or set SESSIONBOXER_KAFKA_BROKERS.',
  });

  const server = ServerProcess.launch(setup, { ...command, name: 'kafka' });
  await server.ready(() => firstAnswer(ports.broker, API_VERSIONS_REQUEST));
  setup.progress.say(`Kafka: a private broker on port ${ports.broker}`);
  return `${LOOPBACK}:${ports.broker}`;
}

async function reachAnyBroker(list: string): Promise<void> {
  const brokers = list.split(/[\s,]+/).filter(Boolean);
  await Promise.any(brokers.map((broker) => reach(`kafka://${broker}`, DEFAULT_PORT)));
}

async function nativeCommand(
  setup: Setup,
  { java, libraries }: KafkaProgram,
  ports: Ports,
): Promise<Command> {
  const cwd = join(setup.stateDir, 'kafka');
  const configFile = 'server.properties';
  const configure = (dataDirectory: string): void => {
    const lines = Object.entries(properties(ports, LOOPBACK, dataDirectory));
    writePrivate(join(cwd, configFile), lines.map((line) => `${line.join('=')}\n`).join(''));
  };
  const main = (...args: string[]): Command => ({
    program: java,
    args: [
      ...JVM_OPTIONS,
      '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
      ...['-cp', join(libraries, '*')],
      ...args,
    ],
    cwd,
  });

  if (!existsSync(join(cwd, 'data'))) {
    await rm(join(cwd, 'draft'), { recursive: true, force: true });
    configure('draft');
    const clusterId = Buffer.from(randomUUID().replaceAll('-', ''), 'hex').toString('base64url');
    const format = ['format', `--cluster-id=${clusterId}`, `--config=${configFile}`];
    await run(main('kafka.tools.StorageTool', ...format), setup);
    await rename(join(cwd, 'draft'), join(cwd, 'data'));
  }
  configure('data');
  return main('kafka.Kafka', configFile);
}

function properties(ports: Ports, host: string, dataDirectory: string): Record<string, string> {
  return {
    'process.roles': 'broker,controller',
    'node.id': '1',
    'controller.quorum.voters': `1@${LOOPBACK}:${ports.controller}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${host}:${ports.broker},CONTROLLER://${LOOPBACK}:${ports.controller}`,
    'advertised.listeners': `PLAINTEXT://${LOOPBACK}:${ports.broker}`,
    'log.dirs': dataDirectory,
    // With no replica, only the disk makes an acknowledged event outlive a power cut.
    'log.flush.interval.messages': '1',
    'log.cleaner.dedupe.buffer.size': String(8 * 1024 * 1024),
    'auto.create.topics.enable': 'false',
    'offsets.topic.replication.factor': '1',
    'offsets.topic.num.partitions': '1',
    'transaction.state.log.replication.factor': '1',
    'transaction.state.log.min.isr': '1',
    'group.initial.rebalance.delay.ms': '0',
    'group.min.session.timeout.ms': '1000',
  };
}

function asImageVariables(settings: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      `KAFKA_${key.toUpperCase().replaceAll('.', '_')}`,
      value,
    ]),
  );
}
