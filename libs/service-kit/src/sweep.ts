import type { OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import { type Caller, newCaller } from '@sessionboxer/contracts';
import { type EventStore, Loop } from '@sessionboxer/event-store';
import { type EntitySchema, type FindOptionsWhere, LessThanOrEqual } from 'typeorm';
import type { Logger } from './logging.js';

const INTERVAL_MS = 2_000;
const AT_ONCE = 4;

export interface DueRow {
  tenantId: string;
  id: string;
  /** When something is to happen to it although nobody asks. */
  dueAt: Date | null;
}

/**
 * Attends to each row whose time has come. Deadlines are rows, so they outlast a restart. Every
 * replica sweeps, so `attend` must be safe to repeat.
 */
export abstract class Sweep implements OnModuleInit, OnModuleDestroy {
  private readonly loop: Loop;

  constructor(
    protected readonly store: EventStore,
    private readonly table: EntitySchema<DueRow>,
    protected readonly logger: Logger,
  ) {
    this.loop = new Loop(`sweep ${table.options.name}`, INTERVAL_MS, logger, () => this.sweep());
  }

  onModuleInit(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  async sweep(): Promise<void> {
    const where: FindOptionsWhere<DueRow> = { dueAt: LessThanOrEqual(new Date(Date.now())) };
    const due = await this.store.acrossTenants(({ manager }) =>
      manager.find(this.table, {
        select: { tenantId: true, id: true },
        where,
        order: { dueAt: 'ASC' },
      }),
    );
    const remaining = due.values();
    const work = async (): Promise<void> => {
      for (const { tenantId, id } of remaining) {
        // It stays due, and holds up no other.
        await this.attend(newCaller(tenantId), id).catch((err: unknown) =>
          this.logger.warn({ err, id }, 'Could not attend to a deadline'),
        );
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  protected abstract attend(caller: Caller, id: string): Promise<unknown>;
}
