import './idle-timer-fix.js';
import { setTimeout as delay } from 'node:timers/promises';
import { toBinary } from '@bufbuild/protobuf';
import { type Envelope, EnvelopeSchema, keyOf, messageOf, typeOf } from '@sessionboxer/contracts';
import kafkajs, { type Kafka, type KafkaConfig, type Producer, type TopicMessages } from 'kafkajs';
import type { Logger } from 'pino';
import type { Deliver, EventTransport } from '../event-transport.js';
import { withAdmin } from './admin.js';
import { KafkaConsumer } from './kafka-consumer.js';
import { kafkaNameOf, topicRead, topicsWritten } from './topics.js';
import { countUnread } from './unread.js';

const PARTITIONS = 6;
const RETENTION_MS = 7 * 24 * 3_600_000;
// A broker refuses a batch over 1 MiB, not only a message.
const MAX_BATCH_BYTES = 900_000;
const TOPIC_ATTEMPTS = 120;
const TOPIC_RETRY_MS = 250;
/** A relay tries again sooner, unless its events have passed to another replica. */
const FAILURE_COUNTS_MS = 30_000;

export interface KafkaTransportOptions {
  readonly brokers: readonly string[];
  readonly installation: string;
  readonly service: string;
  readonly logger: Logger;
}

interface Outgoing {
  readonly key: string;
  readonly value: Buffer;
  readonly type: string;
}

/** A topic and a consumer group for each service. */
export class KafkaTransport implements EventTransport {
  private readonly client: KafkaConfig & { brokers: string[] };
  private readonly kafka: Kafka;
  private readonly producer: Producer;
  private consumer?: KafkaConsumer;
  private topics: string[] = [];
  private publishFailure?: { readonly reason: string; readonly atMs: number };

  private constructor(private readonly options: KafkaTransportOptions) {
    this.client = {
      clientId: this.nameFor(options.service),
      brokers: [...options.brokers],
      connectionTimeout: 5_000,
      retry: { retries: 5, initialRetryTime: 100, maxRetryTime: 2_000 },
      logLevel: kafkajs.logLevel.ERROR,
      // It reports as errors what it then retries. What it gives up on reaches us as a rejection.
      logCreator: () => (entry) => options.logger.debug({ kafka: entry.log }, entry.log.message),
    };
    this.kafka = new kafkajs.Kafka(this.client);
    // Not idempotent: a repeat is harmless to an inbox, while kafkajs's idempotent producer can
    // reuse a sequence number after a failed send, and so have a new batch dropped.
    this.producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
  }

  static async connect(options: KafkaTransportOptions): Promise<KafkaTransport> {
    const transport = new KafkaTransport(options);
    await transport.createTopics(transport.topicsFor());
    await transport.producer.connect();
    return transport;
  }

  async publish(envelopes: readonly Envelope[]): Promise<void> {
    try {
      for (const batch of batches(envelopes)) {
        await this.producer.sendBatch({ topicMessages: this.byTopic(batch), acks: -1 });
      }
      this.publishFailure = undefined;
    } catch (error) {
      const reason = `Kafka does not take events: ${messageOf(error)}`;
      this.publishFailure = { reason, atMs: performance.now() };
      throw error;
    }
  }

  async subscribe(sources: readonly string[], deliver: Deliver): Promise<void> {
    if (sources.length === 0) return;
    const { installation, service } = this.options;
    this.topics = sources.map((source) => topicRead(installation, source, service));
    await this.createTopics(this.topics);
    this.consumer = new KafkaConsumer({
      client: this.client,
      groupId: this.nameFor(this.options.service),
      topics: this.topics,
      logger: this.options.logger,
      deliver,
    });
    await this.consumer.start();
  }

  countUnread(): Promise<number> {
    return countUnread(this.kafka, this.nameFor(this.options.service), this.topics);
  }

  isBlank(): Promise<boolean> {
    return untilTopicsExist(async () => {
      const topics = await withAdmin(this.kafka, (admin) =>
        Array.fromAsync(this.topicsFor(), (topic) => admin.fetchTopicOffsets(topic)),
      );
      return topics.flat().every(({ high }) => high === '0');
    });
  }

  problem(): string | undefined {
    if (this.consumer?.isConsuming === false) return 'No events are being read from Kafka.';
    const { reason, atMs = -Infinity } = this.publishFailure ?? {};
    return performance.now() - atMs < FAILURE_COUNTS_MS ? reason : undefined;
  }

  async close(): Promise<void> {
    await this.consumer?.close();
    await this.producer.disconnect();
  }

  private nameFor(service: string): string {
    return kafkaNameOf(this.options.installation, service);
  }

  private topicsFor(type?: string): string[] {
    return topicsWritten(this.options.installation, this.options.service, type);
  }

  private byTopic(batch: readonly Outgoing[]): TopicMessages[] {
    return this.topicsFor()
      .map((topic) => ({
        topic,
        messages: batch.filter(({ type }) => this.topicsFor(type).includes(topic)),
      }))
      .filter(({ messages }) => messages.length > 0);
  }

  private async createTopics(names: string[]): Promise<void> {
    await withAdmin(this.kafka, async (admin) => {
      await admin.createTopics({
        waitForLeaders: false,
        topics: names.map((topic) => ({
          topic,
          numPartitions: PARTITIONS,
          configEntries: [{ name: 'retention.ms', value: String(RETENTION_MS) }],
        })),
      });
      await untilTopicsExist(() => admin.fetchTopicMetadata({ topics: names }));
    });
  }
}

/** For a moment a broker denies that a new topic exists, or that it leads its partitions. */
async function untilTopicsExist<T>(ask: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await ask();
    } catch (error) {
      if (attempt === TOPIC_ATTEMPTS) throw error;
      await delay(TOPIC_RETRY_MS);
    }
  }
}

function* batches(envelopes: readonly Envelope[]): Generator<Outgoing[]> {
  let batch: Outgoing[] = [];
  let batchBytes = 0;
  for (const envelope of envelopes) {
    const value = Buffer.from(toBinary(EnvelopeSchema, envelope));
    if (batch.length > 0 && batchBytes + value.length > MAX_BATCH_BYTES) {
      yield batch;
      [batch, batchBytes] = [[], 0];
    }
    batch.push({ key: keyOf(envelope.stream), value, type: typeOf(envelope) });
    batchBytes += value.length;
  }
  if (batch.length > 0) yield batch;
}
