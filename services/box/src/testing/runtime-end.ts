import { EventEmitter, once } from 'node:events';
import {
  type IncomingHttpHeaders,
  performServerHandshake,
  type ServerHttp2Session,
  type ServerHttp2Stream,
} from 'node:http2';
import type { Duplex } from 'node:stream';

import { type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import { FromBoxSchema, type Record, RecordSchema, ToBoxSchema } from '@sessionboxer/contracts';
import {
  encodeFrame,
  LINK_ROUTES,
  MAX_LINK_STREAMS,
  MAX_RECORD_BYTES,
  readFrames,
} from '@sessionboxer/link';

import { leaveToClose } from '../system/errors.js';

export type StreamHandler = (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => void;
export type Handlers = Partial<{ [Route in 'proxy' | 'model' | 'mcp']: StreamHandler }>;

const WINDOW_BYTES = 16 * 1024 * 1024;

/** The runtime's end of one connection of the link, for tests to play. */
export class RuntimeEnd {
  readonly session: ServerHttp2Session;
  readonly records: Record[] = [];
  recordBytes = 0;
  bootId: string | undefined;
  /** Whether each record is acknowledged as it arrives. */
  stores = true;
  private control: ServerHttp2Stream | undefined;
  private failure: Error | undefined;
  private readonly events = new EventEmitter<{ change: [] }>();

  constructor(
    private readonly socket: Duplex,
    handlers: Handlers = {},
  ) {
    this.session = performServerHandshake(socket, {
      settings: { maxConcurrentStreams: MAX_LINK_STREAMS, initialWindowSize: WINDOW_BYTES },
      maxSessionMemory: 1024,
    });
    this.session.setLocalWindowSize(WINDOW_BYTES);
    this.session.on('error', leaveToClose).on('stream', (stream, headers) => {
      stream.on('error', leaveToClose);
      const route = headers[':path'];
      if (route === LINK_ROUTES.mcp) return handlers.mcp?.(stream, headers);
      stream.respond({ ':status': 200 });
      if (route === LINK_ROUTES.proxy) handlers.proxy?.(stream, headers);
      if (route === LINK_ROUTES.model) handlers.model?.(stream, headers);
      if (route === LINK_ROUTES.control) void this.listen(stream);
    });
  }

  send(frame: MessageInitShape<typeof ToBoxSchema>['frame']): void {
    this.control?.write(encodeFrame(ToBoxSchema, { frame }));
  }

  /** Waits until the probe finds something, looking again after each frame. */
  async until<Found>(probe: () => Found | undefined | false): Promise<Found> {
    for (;;) {
      const found = probe();
      if (found !== undefined && found !== false) return found;
      if (this.failure) throw this.failure;
      await once(this.events, 'change');
    }
  }

  /** As a runtime that shuts down: open streams may finish. */
  goAway(): void {
    this.session.close();
    this.control?.end();
  }

  /** As a runtime that is killed. */
  drop(): void {
    this.socket.destroy();
  }

  private async listen(control: ServerHttp2Stream): Promise<void> {
    this.control = control;
    try {
      for await (const { frame } of readFrames(FromBoxSchema, control, MAX_RECORD_BYTES)) {
        if (frame.case === 'hello') this.bootId = frame.value.bootId;
        if (frame.case === 'record') {
          this.records.push(frame.value);
          this.recordBytes += toBinary(RecordSchema, frame.value).length;
          if (this.stores && control.writable) {
            this.send({ case: 'storedThrough', value: frame.value.seq });
          }
        }
        this.events.emit('change');
      }
      this.failure = new Error('The control stream ended.');
    } catch (cause) {
      this.failure = new Error('The control stream broke.', { cause });
    }
    this.events.emit('change');
  }
}
