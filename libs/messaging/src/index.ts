export * from './event-transport.js';
export * from './in-process-hub.js';
export * from './kafka/kafka-transport.js';
export * from './kafka/topics.js';
export * from './kafka/unread.js';
