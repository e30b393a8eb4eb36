import { isolateByTenant } from './postgres/row-level-security.js';
import type { Transaction } from './transaction.js';

/** For a migration. It is unlogged, so that no call waits for the disk. */
export const CREATE_CALL_RATES = `
  CREATE UNLOGGED TABLE call_rates (
    tenant_id uuid NOT NULL,
    caller_id uuid NOT NULL,
    paid_until timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, caller_id)
  );
  ${isolateByTenant('call_rates')}`;

/**
 * A leaky bucket that holds a minute's calls, in one statement, so that replicas share it. Each
 * call is paid for with its share of a minute.
 */
export async function admitCall(
  tx: Transaction,
  callerId: string,
  perMinute: number,
): Promise<boolean> {
  const admitted = await tx.sql.run(
    `INSERT INTO call_rates AS rate VALUES ($1, $2, $3::timestamptz + interval '1 minute' / $4)
     ON CONFLICT (tenant_id, caller_id) DO UPDATE
       SET paid_until = greatest(rate.paid_until, $3) + interval '1 minute' / $4
       WHERE rate.paid_until + interval '1 minute' / $4 <= $3 + interval '1 minute'`,
    [tx.tenantId, callerId, new Date(Date.now()), perMinute],
  );
  return admitted === 1;
}

export async function forgetCalls(tx: Transaction, callerId: string): Promise<void> {
  await tx.sql.run('DELETE FROM call_rates WHERE tenant_id = $1 AND caller_id = $2', [
    tx.tenantId,
    callerId,
  ]);
}
