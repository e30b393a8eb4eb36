import { addAbortSignal, type Duplex } from 'node:stream';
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
import { EventStore } from '@sessionboxer/event-store';
import { MAX_DOWNLOAD_PIECE_BYTES, readFrames } from '@sessionboxer/link';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { type ContainerId, Containers } from '../docker/containers.js';
import { brokenOff, checkedPieces } from './checked-pieces.js';
import { containerOf, dialPatiently } from './dialing.js';

/** Each is a process in the box, whose memory the agent needs. */
const MAX_DOWNLOADS_PER_BOX = 8;
const MAX_SILENCE_MS = 5 * 60_000;
const MAX_FRAME_BYTES = MAX_DOWNLOAD_PIECE_BYTES + 16;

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
    const id = await containerOf(this.store, callerOf(context), sessionId);
    if (
      [...this.underWay].filter((it) => it.sessionId === sessionId).length >= MAX_DOWNLOADS_PER_BOX
    ) {
      const message = `The session has ${MAX_DOWNLOADS_PER_BOX} downloads under way. Wait for one to end.`;
      throw new Refusal('conflict', 'too_many_downloads', message);
    }

    const signal = this.rpc.patience(context);
    // Not in a `finally`, which a generator that is dropped at a `yield` never reaches.
    // The signal also aborts when the call has ended.
    signal.throwIfAborted();
    this.underWay.add(id);
    context.signal.addEventListener('abort', () => this.underWay.delete(id));

    const json = toJsonString(DownloadRequestSchema, request);
    const dial = (): Promise<Duplex> => this.containers.dialDownload(id, json);
    const stream = await dialPatiently(this.containers, id, dial, signal);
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
}
