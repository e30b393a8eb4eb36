import { addAbortSignal, type Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { toJsonString } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type DownloadPiece,
  DownloadPieceSchema,
  type DownloadRequest,
  DownloadRequestSchema,
  DownloadService,
  Refusal,
} from '@sessionboxer/contracts';
import { CONFLICT, NOT_FOUND, unless } from '@sessionboxer/docker';
import { EventStore } from '@sessionboxer/event-store';
import { MAX_DOWNLOAD_PIECE_BYTES, readFrames } from '@sessionboxer/link';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { box } from '../box/box.js';
import { type ContainerId, Containers } from '../docker/containers.js';
import { brokenOff, checkedPieces } from './checked-pieces.js';

/** Each is a process in the box, whose memory the agent needs. */
const MAX_DOWNLOADS_PER_BOX = 8;
const MAX_SILENCE_MS = 5 * 60_000;
const MAX_FRAME_BYTES = MAX_DOWNLOAD_PIECE_BYTES + 16;
const DIAL_ATTEMPTS = 150;
const DIAL_RETRY_MS = 200;

/** On an exec stream of its own and not the link, so any replica can serve it. */
@Controller()
export class DownloadsController implements ServiceImpl<typeof DownloadService> {
  private readonly underWay = new Set<ContainerId>();

  constructor(
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
    private readonly containers: Containers,
  ) {
    rpc.serve(DownloadService, this);
  }

  async *download(
    request: DownloadRequest,
    context: HandlerContext,
  ): AsyncGenerator<DownloadPiece> {
    const { sessionId } = request;
    const { hasContainer, generation } = await this.store.transact(callerOf(context), (tx) =>
      tx.load(box, sessionId),
    );
    if (!hasContainer) throw notRunning();
    if (
      [...this.underWay].filter((it) => it.sessionId === sessionId).length >= MAX_DOWNLOADS_PER_BOX
    ) {
      const message = `The session has ${MAX_DOWNLOADS_PER_BOX} downloads under way. Wait for one to end.`;
      throw new Refusal('conflict', 'too_many_downloads', message);
    }

    const id = { sessionId, generation };
    const signal = this.rpc.patience(context);
    // Not in a `finally`, which a generator that is dropped at a `yield` never reaches.
    // The signal also aborts when the call has ended.
    signal.throwIfAborted();
    this.underWay.add(id);
    context.signal.addEventListener('abort', () => this.underWay.delete(id));

    const stream = await this.dial(id, toJsonString(DownloadRequestSchema, request), signal);
    const silence = setTimeout(() => stream.destroy(), MAX_SILENCE_MS);
    stream.on('error', () => undefined).once('close', () => clearTimeout(silence));
    addAbortSignal(signal, stream);
    try {
      for await (const piece of checkedPieces(
        readFrames(DownloadPieceSchema, stream, MAX_FRAME_BYTES),
      )) {
        silence.refresh();
        yield piece;
      }
    } catch (error) {
      throw error instanceof Refusal ? error : brokenOff();
    }
  }

  /** Docker refuses an exec while a snapshot has the box paused. */
  private async dial(id: ContainerId, requestJson: string, signal: AbortSignal): Promise<Duplex> {
    for (let attempt = 0; attempt < DIAL_ATTEMPTS; attempt++) {
      const stream = await this.containers
        .dialDownload(id, requestJson)
        .catch(unless(CONFLICT, NOT_FOUND));
      if (stream) return stream;
      const { is } = await this.containers.stateOf(id);
      if (is === 'missing' || is === 'down') throw notRunning();
      await delay(DIAL_RETRY_MS, undefined, { signal });
    }
    throw new Refusal(
      'unavailable',
      'box_paused',
      'The box is paused for a snapshot. Try again shortly.',
    );
  }
}

function notRunning(): Refusal {
  return new Refusal(
    'conflict',
    'box_not_running',
    'The box is not running. Resume the session, and ask again.',
  );
}
