import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { countUnread, kafkaNameOf, topicRead } from '@sessionboxer/messaging';
import { type Setup, writePrivate } from '@sessionboxer/provision';
import {
  commonConfig,
  type Environment,
  formatHostPort,
  readConfig,
  type ServiceDefinition,
} from '@sessionboxer/service-kit';
import kafkajs from 'kafkajs';

/**
 * An event that Kafka has taken is gone from its outbox, so a run without Kafka would never deliver
 * it. A home counts as having such events from each start on Kafka until a stop finds all read.
 */
export function hasKafkaBacklog(home: string): boolean {
  return existsSync(markerPath(home));
}

/** Call between starting the broker and the services: the check then runs between their stops. */
export function watchKafkaBacklog(
  { stateDir, undo }: Setup,
  services: readonly ServiceDefinition[],
  env: Environment,
): void {
  writePrivate(markerPath(stateDir), '');
  undo.defer(async () => {
    const allRead = await everyEventIsRead(services, env).catch(() => false);
    if (allRead) rmSync(markerPath(stateDir), { force: true });
  });
}

async function everyEventIsRead(
  services: readonly ServiceDefinition[],
  env: Environment,
): Promise<boolean> {
  const config = readConfig(commonConfig, env);
  const installation = config.SESSIONBOXER_INSTALLATION;
  const kafka = new kafkajs.Kafka({
    brokers: config.SESSIONBOXER_KAFKA_BROKERS.map(formatHostPort),
    logLevel: kafkajs.logLevel.NOTHING,
  });
  for (const { name, consumes } of services) {
    const topics = consumes.map((source) => topicRead(installation, source, name));
    if ((await countUnread(kafka, kafkaNameOf(installation, name), topics)) > 0) return false;
  }
  return true;
}

function markerPath(home: string): string {
  return join(home, 'kafka-backlog');
}
