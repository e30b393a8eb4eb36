import { create } from '@bufbuild/protobuf';
import { present, type QuotaUse, QuotaUseSchema, type Terms } from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { z } from 'zod';
import { checkRoomOnDisk, checkRoomToRun, terms } from './quotas.js';

const totals = z.object({ boxes: z.coerce.number(), bytes: z.coerce.number() });

export async function useOf(tx: Transaction, { quotas, boxSize }: Terms): Promise<QuotaUse> {
  const [row] = await tx.sql.rows(
    totals,
    `SELECT count(*) FILTER (WHERE alive) AS boxes, coalesce(sum(disk_bytes), 0) AS bytes
     FROM sessions WHERE tenant_id = $1`,
    [tx.tenantId],
  );
  const { boxes, bytes } = present(row, 'totals');
  return create(QuotaUseSchema, {
    quotas,
    runningBoxes: boxes,
    // To the thousandth, so that three boxes of 0.1 fit into 0.3.
    cpus: Math.round(boxes * (boxSize?.cpus ?? 0) * 1_000) / 1_000,
    memoryBytes: boxes * (boxSize?.memoryBytes ?? 0),
    diskBytes: bytes,
  });
}

/**
 * Call it once the session's row says that it is alive. The lock lasts until the commit, so each
 * start counts all that came before it.
 */
export async function claimRoom(tx: Transaction, isNew: boolean): Promise<void> {
  await tx.stream(terms.kind, tx.tenantId).lock();
  const granted = await tx.load(terms, tx.tenantId);
  if (granted.revision === 0) return;
  const use = await useOf(tx, granted);
  checkRoomToRun(granted, use);
  if (isNew) checkRoomOnDisk(granted, use);
}

export async function requireRoomOnDisk(tx: Transaction): Promise<void> {
  const granted = await tx.load(terms, tx.tenantId);
  if (granted.quotas?.diskBytes !== undefined) checkRoomOnDisk(granted, await useOf(tx, granted));
}
