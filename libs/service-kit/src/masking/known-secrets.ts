import { isDeepStrictEqual } from 'node:util';
import { Secrets } from './secrets.js';

const MAX_TENANTS = 500;

interface Known {
  readonly secrets: Secrets;
  readonly vaultStamp?: string;
}

/** Of the tenants that this process has worked for lately. Their order is that of their last use. */
const byTenant = new Map<string, Known>();

function keepAsLatest(tenantId: string, known: Known): Secrets {
  byTenant.delete(tenantId);
  byTenant.set(tenantId, known);
  const [oldest = ''] = byTenant.keys();
  if (byTenant.size > MAX_TENANTS) byTenant.delete(oldest);
  return known.secrets;
}

/** Gives the means to mask a tenant's values. From now on the logs are searched for them too. */
export function learnSecrets(
  tenantId: string,
  { values, vaultStamp }: { values: readonly string[]; vaultStamp?: string },
): Secrets {
  const known = byTenant.get(tenantId)?.secrets;
  const secrets = known && isDeepStrictEqual(known.values, values) ? known : new Secrets(values);
  return keepAsLatest(tenantId, { secrets, vaultStamp });
}

/** Those that were learnt under this stamp, and so are still all there are. */
export function recallSecrets(tenantId: string, vaultStamp?: string): Secrets | undefined {
  const known = byTenant.get(tenantId);
  return vaultStamp && known?.vaultStamp === vaultStamp ? keepAsLatest(tenantId, known) : undefined;
}

export function maskLogLine(line: string): string {
  const bytes = Buffer.from(line);
  const hits = [...byTenant.values()].filter(({ secrets }) => secrets.mask(bytes).isHit);
  return hits.length > 0 ? bytes.toString() : line;
}
