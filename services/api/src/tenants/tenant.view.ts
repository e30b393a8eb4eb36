import type { TenantRecord } from '@sessionboxer/contracts';
import { z } from 'zod';
import { presentQuotas, quotasView } from '../shapes/quotas.js';
import { presentTime, timeView } from '../shapes/time.js';

export const createdTenantView = z
  .object({ id: z.string(), name: z.string(), apiKey: z.string().describe('Shown only here.') })
  .meta({ id: 'CreatedTenant' });

export const tenantView = z
  .object({
    id: z.string(),
    name: z.string(),
    suspended: z.boolean(),
    quotas: quotasView,
    createdAt: timeView,
  })
  .meta({ id: 'Tenant' });

export type CreatedTenantView = z.output<typeof createdTenantView>;
export type TenantView = z.output<typeof tenantView>;

export function presentTenant({ id, name, terms, createdAt }: TenantRecord): TenantView {
  return {
    id,
    name,
    suspended: terms?.suspended ?? false,
    quotas: presentQuotas(terms?.quotas),
    createdAt: presentTime(createdAt),
  };
}
