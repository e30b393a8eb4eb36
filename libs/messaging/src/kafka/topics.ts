import {
  BoxRequestedSchema,
  BoxStopRequestedSchema,
  SnapshotTotalsNotedSchema,
  QuestionSettledSchema,
  TurnCancelRequestedSchema,
  TurnRequestedSchema,
} from '@sessionboxer/contracts';

/**
 * Only one service acts on these, and someone waits for most. So that service has a topic
 * of its own with all of the source's events, in order, and the others are not woken for these.
 */
export const EXPRESS = {
  source: 'sessions',
  reader: 'agents-runtime',
  types: [
    BoxRequestedSchema,
    BoxStopRequestedSchema,
    SnapshotTotalsNotedSchema,
    TurnRequestedSchema,
    TurnCancelRequestedSchema,
    QuestionSettledSchema,
  ].map(({ typeName }): string => typeName),
} as const;

/** Of a service's topic, and of its consumer group. Installations can share a cluster. */
export function kafkaNameOf(installation: string, service: string): string {
  return `sessionboxer.${installation}.${service}`;
}

/** Where `reader` gets the events of `source`. */
export function topicRead(installation: string, source: string, reader: string): string {
  const isExpress = source === EXPRESS.source && reader === EXPRESS.reader;
  return kafkaNameOf(installation, isExpress ? `${source}.${reader}` : source);
}

/** Where an event of that type goes. Without one, all of the source's topics. */
export function topicsWritten(installation: string, source: string, type = ''): string[] {
  const common = kafkaNameOf(installation, source);
  if (source !== EXPRESS.source) return [common];
  const express = topicRead(installation, source, EXPRESS.reader);
  return EXPRESS.types.includes(type) ? [express] : [express, common];
}

/** A service must not start with a reaction to an event that would never reach it. */
export function refuseDeafReactions(service: string, reactsTo: (type: string) => boolean): void {
  const unheard = service !== EXPRESS.reader && EXPRESS.types.find(reactsTo);
  if (unheard) throw new Error(`Only ${EXPRESS.reader} gets ${unheard}. Take it out of EXPRESS.`);
}
