import type { Kafka } from 'kafkajs';

/** A consumer group's lag: the messages of those topics past what it has committed. */
export async function countUnread(
  kafka: Kafka,
  groupId: string,
  topics: string[],
): Promise<number> {
  if (topics.length === 0) return 0;
  const admin = kafka.admin();
  try {
    await admin.connect();
    let unread = 0;
    for (const { topic, partitions } of await admin.fetchOffsets({ groupId, topics })) {
      for (const { partition, low, high } of await admin.fetchTopicOffsets(topic)) {
        const committed = partitions.find((it) => it.partition === partition)?.offset;
        unread += Number(high) - Math.max(Number(low), Number(committed ?? -1));
      }
    }
    return unread;
  } finally {
    await admin.disconnect();
  }
}
