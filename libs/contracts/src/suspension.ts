import type { Terms } from './gen/tenants/v1/team_pb.js';
import { Refusal } from './refusal.js';

export function refuseSuspended(terms: Pick<Terms, 'suspended'> | undefined): void {
  if (!terms?.suspended) return;
  throw new Refusal('forbidden', 'tenant_suspended', 'This tenant is suspended. Ask the operator.');
}
