import { describe, expect, it } from '@jest/globals';
import { EXPRESS, refuseDeafReactions, topicRead, topicsWritten } from './topics.js';

const arrives = (service, type) =>
  topicsWritten('test', EXPRESS.source, type).includes(topicRead('test', EXPRESS.source, service));
const start = (service, type) => () => refuseDeafReactions(service, (it) => it === type);

describe('a reaction', () => {
  it.each(EXPRESS.types)('to %s is refused in a service that it would not reach', (type) => {
    expect(arrives('policy', type)).toBe(false);
    expect(start('policy', type)).toThrow(type);
    expect(arrives(EXPRESS.reader, type)).toBe(true);
    expect(start(EXPRESS.reader, type)).not.toThrow();
  });

  it.each(['policy', EXPRESS.reader])('to any other event is allowed in %s', (service) => {
    expect(arrives(service, 'sessions.v1.Other')).toBe(true);
    expect(start(service, 'sessions.v1.Other')).not.toThrow();
  });
});
