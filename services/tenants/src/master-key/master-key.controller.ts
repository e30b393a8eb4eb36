import { create } from '@bufbuild/protobuf';
import type { ServiceImpl } from '@connectrpc/connect';
import { Controller, Inject, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import {
  MasterKeyService,
  newCaller,
  type SealedCounts,
  SealedCountsSchema,
} from '@sessionboxer/contracts';
import { bytes, EventStore, Loop } from '@sessionboxer/event-store';
import { type Logger, LOGGER, RpcServer } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Keyring } from './keyring.js';

/** Rarely: while replicas disagree on which key is the earlier one, each undoes the other's work. */
const RESEAL_INTERVAL_MS = 3_600_000;
const HEADER = 'substring(sealed FOR $1::int)';
const place = z.object({ tenantId: z.string(), name: z.string() });
const sealedRow = place.extend({ sealed: bytes });
const headerCount = z.object({ header: bytes, count: z.number() });

/** Moves what earlier keys have sealed to the master key: at each start, and when asked. */
@Controller()
export class MasterKeyController
  implements ServiceImpl<typeof MasterKeyService>, OnModuleInit, OnModuleDestroy
{
  private readonly resealing: Loop;

  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly keyring: Keyring,
    @Inject(LOGGER) logger: Logger,
  ) {
    rpc.serve(MasterKeyService, this);
    this.resealing = new Loop('reseal', RESEAL_INTERVAL_MS, logger, (stopping) =>
      this.resealAll(stopping),
    );
  }

  onModuleInit(): void {
    if (this.keyring.earlier.length > 0) this.resealing.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.resealing.stop();
  }

  async countSealed(): Promise<SealedCounts> {
    const { current, earlier } = this.keyring;
    const text = `SELECT ${HEADER} AS header, count(*)::int AS count FROM sealed_values GROUP BY 1`;
    const groups = await this.store.acrossTenants((sql) =>
      sql.rows(headerCount, text, [current.header.length]),
    );
    const counts = create(SealedCountsSchema);
    for (const { header, count } of groups) {
      if (current.canOpen(header)) counts.current += count;
      else if (earlier.some((sealer) => sealer.canOpen(header))) counts.earlier += count;
      else counts.unreadable += count;
    }
    return counts;
  }

  async reseal(): Promise<SealedCounts> {
    await this.resealAll();
    return this.countSealed();
  }

  private async resealAll(stopping?: AbortSignal): Promise<void> {
    const { current, earlier } = this.keyring;
    const text = `SELECT tenant_id AS "tenantId", name FROM sealed_values WHERE ${HEADER} = ANY($2)`;
    const places = await this.store.acrossTenants((sql) =>
      sql.rows(place, text, [current.header.length, earlier.map(({ header }) => header)]),
    );
    for (const { tenantId, name } of places) {
      if (stopping?.aborted) return;
      await this.resealOne(tenantId, name);
    }
  }

  /** A row at a time and under its lock, so that a value that is set meanwhile stands. */
  private resealOne(tenantId: string, name: string): Promise<void> {
    const where = 'WHERE tenant_id = $1 AND name = $2';
    const text = `SELECT tenant_id AS "tenantId", name, sealed FROM sealed_values ${where} FOR UPDATE`;
    return this.store.transact(newCaller(tenantId), async ({ sql }) => {
      const [row] = await sql.rows(sealedRow, text, [tenantId, name]);
      const plain = row && this.keyring.open(row);
      if (!plain) return;
      const { sealed } = this.keyring.seal(row, plain);
      await sql.run(`UPDATE sealed_values SET sealed = $3 ${where}`, [tenantId, name, sealed]);
    });
  }
}
