import { present, Refusal } from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { In } from 'typeorm';
import { z } from 'zod';
import { haltTree } from '../peers/tree.js';
import { sessionRows } from '../session/sessions.projection.js';

/** Call it when the session has cost more. It stops each tree that it has taken past a budget. */
export async function enforceBudgets(tx: Transaction, sessionId: string): Promise<void> {
  for await (const { id, reason } of spentBudgets(tx, sessionId)) await haltTree(tx, id, reason);
}

/** A person may resume it all the same, but a schedule would do so again and again. */
export async function refuseIfSpent(tx: Transaction, sessionId: string): Promise<void> {
  for await (const { reason } of spentBudgets(tx, sessionId))
    throw new Refusal('conflict', 'budget_spent', reason);
}

/** Its descendants would go on without a budget. */
export async function haltIfBudgeted(tx: Transaction, sessionId: string): Promise<void> {
  const row = await tx.manager.findOneBy(sessionRows, { tenantId: tx.tenantId, id: sessionId });
  const reason =
    'The session whose budget held for this one was deleted. Resume it to go on without.';
  if (row?.view.profile?.budgetUsd) await haltTree(tx, sessionId, reason);
}

async function* spentBudgets(
  tx: Transaction,
  sessionId: string,
): AsyncGenerator<{ id: string; reason: string }> {
  const { manager, tenantId } = tx;
  const own = await manager.findOneBy(sessionRows, { tenantId, id: sessionId });
  if (!own) return;
  const ancestors = await manager.findBy(sessionRows, { tenantId, id: In(own.ancestors) });
  for (const { id, view } of [...ancestors, own]) {
    const budget = view.profile?.budgetUsd;
    if (!budget || (await spentBy(tx, id)) < budget) continue;
    const reason = `The budget of $${budget} for the session ${id} and its descendants is spent. Raise its budgetUsd, and resume.`;
    yield { id, reason };
  }
}

async function spentBy({ sql, tenantId }: Transaction, rootId: string): Promise<number> {
  const [row] = await sql.rows(
    z.object({ spent: z.number() }),
    `SELECT coalesce(sum(cost_usd), 0) AS spent FROM usage_days
     WHERE tenant_id = $1 AND lineage @> ARRAY[$2::uuid]`,
    [tenantId, rootId],
  );
  return present(row, 'sum').spent;
}
