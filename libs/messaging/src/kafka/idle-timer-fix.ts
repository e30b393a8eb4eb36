import { createRequire } from 'node:module';
import { z } from 'zod';

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

const requestQueueClass = z.custom<{ prototype: RequestQueue }>(
  (loaded) => typeof loaded === 'function' && 'scheduleCheckPendingRequests' in loaded.prototype,
  'kafkajs has changed: check whether its request queue still needs this fix.',
);

// Each connection of kafkajs 2.2.4 re-arms a timer for ever while it has nothing to send, which
// costs about 5% of a core. Queueing a request arms the timer, so it can rest when none waits.
const { prototype } = requestQueueClass.parse(
  createRequire(import.meta.url)('kafkajs/src/network/requestQueue/index.js'),
);
const schedule = prototype.scheduleCheckPendingRequests;
prototype.scheduleCheckPendingRequests = function scheduleIfAnyPending(): void {
  if (this.pending.length > 0) schedule.call(this);
};
