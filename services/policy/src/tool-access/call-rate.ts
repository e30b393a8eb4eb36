import type { Transaction } from '@sessionboxer/event-store';

/**
 * A leaky bucket that holds a minute's calls, in one statement, so that replicas share it. Each
 * call is paid for with its share of a minute. Its table is unlogged: no call waits for the disk.
 */
export async function admitCall(
  tx: Transaction,
  agentId: string,
  perMinute: number,
): Promise<boolean> {
  const admitted = await tx.sql.run(
    `INSERT INTO call_rates AS rate VALUES ($1, $2, $3::timestamptz + interval '1 minute' / $4)
     ON CONFLICT (tenant_id, agent_id) DO UPDATE
       SET paid_until = greatest(rate.paid_until, $3) + interval '1 minute' / $4
       WHERE rate.paid_until + interval '1 minute' / $4 <= $3 + interval '1 minute'`,
    [tx.tenantId, agentId, new Date(Date.now()), perMinute],
  );
  return admitted === 1;
}

export async function forgetCalls(tx: Transaction, agentId: string): Promise<void> {
  await tx.sql.run('DELETE FROM call_rates WHERE tenant_id = $1 AND agent_id = $2', [
    tx.tenantId,
    agentId,
  ]);
}
