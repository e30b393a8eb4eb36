// A use is no event: each request is one.
import { KeySchema, MemberSchema, TermsSchema } from '@sessionboxer/contracts';
import { type Sql, storedMessage, type Transaction } from '@sessionboxer/event-store';
import { z } from 'zod';
import { rowsDigestOf } from '../vault.js';
import type { Holder } from './admission.js';

const PRECISION_MS = 60_000;

const holderRow = z.object({
  tenantId: z.string(),
  key: storedMessage(KeySchema),
  member: storedMessage(MemberSchema),
  terms: storedMessage(TermsSchema),
  usedAt: z.coerce.date().nullable(),
  vaultDigest: z.string().nullable(),
});

export type FoundHolder = Holder & z.output<typeof holderRow>;

/** In one statement, because every request begins with it. */
export async function findHolder(
  sql: Sql,
  sha256: Buffer,
  withVaultDigest: boolean,
): Promise<FoundHolder | undefined> {
  const [row] = await sql.rows(
    holderRow,
    `SELECT tenant_id AS "tenantId", key.view AS key, member.view AS member, terms,
            (SELECT used_at FROM key_uses WHERE (tenant_id, key_id) = (key.tenant_id, key.id)) AS "usedAt",
            ${withVaultDigest ? rowsDigestOf('key.tenant_id') : 'NULL'} AS "vaultDigest"
     FROM secret_hashes key JOIN members member USING (tenant_id) JOIN teams USING (tenant_id)
     WHERE sha256 = $1 AND member.id = key.user_id`,
    [sha256],
  );
  return row;
}

export async function noteUse(sql: Sql, holder: FoundHolder, nowMs: number): Promise<void> {
  if (nowMs - Number(holder.usedAt) < PRECISION_MS) return;
  await sql.run(
    `INSERT INTO key_uses VALUES ($1, $2, $3)
     ON CONFLICT (tenant_id, key_id) DO UPDATE SET used_at = $3`,
    [holder.tenantId, holder.key.id, new Date(nowMs)],
  );
}

export async function lastUses({ sql, tenantId }: Transaction): Promise<Map<string, Date>> {
  const rows = await sql.rows(
    z.object({ key_id: z.string(), used_at: z.coerce.date() }),
    'SELECT key_id, used_at FROM key_uses WHERE tenant_id = $1',
    [tenantId],
  );
  return new Map(rows.map((row) => [row.key_id, row.used_at]));
}

export async function forgetUses({ sql, tenantId }: Transaction): Promise<void> {
  await sql.run('DELETE FROM key_uses WHERE tenant_id = $1', [tenantId]);
}
