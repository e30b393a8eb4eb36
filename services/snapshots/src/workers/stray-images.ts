import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { newCaller } from '@sessionboxer/contracts';
import { CONFLICT, unless } from '@sessionboxer/docker';
import { EventStore, Loop } from '@sessionboxer/event-store';
import { type Logger, LOGGER } from '@sessionboxer/service-kit';
import { shelf, shelved } from '../shelf/shelf.js';
import { Images } from './images.js';

const SWEEP_INTERVAL_MS = 30 * 60_000;

/** Docker goes on with the work of a worker that died, so an image can appear after its removal. */
@Injectable()
export class StrayImages implements OnModuleInit, OnModuleDestroy {
  private readonly loop: Loop;

  constructor(
    private readonly store: EventStore,
    private readonly images: Images,
    @Inject(LOGGER) logger: Logger,
  ) {
    this.loop = new Loop('remove stray images', SWEEP_INTERVAL_MS, logger, (stopping) =>
      this.sweep(stopping),
    );
  }

  onModuleInit(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  private async sweep(stopping: AbortSignal): Promise<void> {
    await this.images.removeOldReaders();
    const bySession = Map.groupBy(await this.images.list(), ({ sessionId }) => sessionId);
    for (const [sessionId, images] of bySession) {
      if (stopping.aborted || !images[0]) return;
      const state = await this.store.transact(newCaller(images[0].tenantId), (tx) =>
        tx.load(shelf, sessionId),
      );
      // A session that the database has never heard of more likely means the wrong database.
      if (state === shelf.initial) continue;
      for (const { snapshotId } of images) {
        if (!shelved(state, snapshotId))
          await this.images.remove(snapshotId).catch(unless(CONFLICT));
      }
    }
    await this.images.removeNameless();
  }
}
