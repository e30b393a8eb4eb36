import type { ServerResponse } from 'node:http';
import { Wakeup } from '@sessionboxer/event-store';

const HEARTBEAT_MS = 15_000;
const LONGEST_STALL_MS = 120_000;
const HEARTBEAT = ': still here\n\n';

export interface ServerSentEvent {
  readonly id?: number;
  readonly event?: string;
  readonly data?: object;
}

/** JSON escapes every line end, so content cannot start a field or an event of its own. */
export function formatEvent({ id, event, data }: ServerSentEvent): string {
  const head = event === undefined ? `id: ${id ?? ''}` : `event: ${event}`;
  return `${head}\ndata: ${data ? JSON.stringify(data) : ''}\n\n`;
}

/**
 * A response of server-sent events that goes at its reader's pace. Nest's `@Sse` takes an
 * Observable, which cannot be slowed, so a long transcript would pile up in memory.
 */
export class EventStream {
  private readonly heartbeat: NodeJS.Timeout;

  constructor(
    private readonly response: ServerResponse,
    private readonly signal: AbortSignal,
  ) {
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
      connection: 'close',
    });
    response.flushHeaders();
    this.heartbeat = setInterval(() => {
      if (!response.writableNeedDrain) response.write(HEARTBEAT);
    }, HEARTBEAT_MS);
  }

  /** Resolves when the client is ready for more. One that has stopped reading is cut off. */
  async send(events: readonly ServerSentEvent[]): Promise<void> {
    if (events.length === 0 || this.response.write(events.map(formatEvent).join(''))) return;
    const drained = new Wakeup();
    this.response.once('drain', drained.ring);
    await drained.wait(LONGEST_STALL_MS, this.signal);
    if (this.response.writableNeedDrain) this.response.destroy();
  }

  end(): void {
    clearInterval(this.heartbeat);
    this.response.end();
  }
}
