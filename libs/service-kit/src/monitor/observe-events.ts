import { timestampMs } from '@bufbuild/protobuf/wkt';
import { type Envelope, present, typeOf } from '@sessionboxer/contracts';
import type { Inbox } from '@sessionboxer/event-store';
import type { Deliver } from '@sessionboxer/messaging';
import { histogram, traced } from '@sessionboxer/telemetry';
import type { Logger } from '../logging.js';

const handling = histogram('event_seconds', 'Time that an event took to handle.', [
  'service',
  'type',
]);
const lag = histogram('event_lag_seconds', 'Time from storing an event to its effect here.', [
  'service',
]);

/** Delivers to the inbox, each event within the trace of what stored it. */
export function observeEvents(service: string, inbox: Inbox, logger: Logger): Deliver {
  const receive = async (envelope: Envelope, type: string): Promise<void> => {
    const stopClock = handling.startTimer({ service, type });
    await inbox.receive(envelope);
    stopClock();
    const lagMs = Math.max(0, Date.now() - timestampMs(present(envelope.at, 'time')));
    lag.observe({ service }, lagMs / 1_000);
    logger.debug({ type, stream: envelope.stream, lagMs }, 'Handled an event');
  };
  return async (envelope) => {
    const type = typeOf(envelope);
    if (!inbox.reactsTo(type)) return;
    const attributes = {
      'messaging.message.id': envelope.id,
      'sessionboxer.tenant.id': envelope.tenantId,
      'sessionboxer.stream': envelope.stream,
    };
    await traced(
      { service, name: `process ${type}`, kind: 'consumer', origin: envelope, attributes },
      () => receive(envelope, type),
    );
  };
}
