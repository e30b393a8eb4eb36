import { isDeepStrictEqual } from 'node:util';
import { Secrets } from './secrets.js';

const MAX_TENANTS = 500;

/** Of the tenants that this process has worked for lately. Their order is that of their last use. */
const byTenant = new Map<string, Secrets>();

/** Gives the means to mask a tenant's values. From now on the logs are searched for them too. */
export function learnSecrets(tenantId: string, values: readonly string[]): Secrets {
  const known = byTenant.get(tenantId);
  const secrets = known && isDeepStrictEqual(known.values, values) ? known : new Secrets(values);
  byTenant.delete(tenantId);
  byTenant.set(tenantId, secrets);
  const [oldest = ''] = byTenant.keys();
  if (byTenant.size > MAX_TENANTS) byTenant.delete(oldest);
  return secrets;
}

export function maskLogLine(line: string): string {
  const bytes = Buffer.from(line);
  const hits = [...byTenant.values()].filter((secrets) => secrets.mask(bytes).isHit);
  return hits.length > 0 ? bytes.toString() : line;
}
