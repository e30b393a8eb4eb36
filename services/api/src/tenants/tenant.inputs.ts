import { z } from 'zod';
import { shortText } from '../input/fields.js';
import { quotas } from '../shapes/quotas.js';

export const newTenant = z.strictObject({ name: shortText }).meta({ id: 'NewTenant' });

export const tenantChange = z
  .strictObject({
    suspended: z.boolean().optional().describe('Its keys are refused, and its boxes stopped.'),
    quotas: quotas.optional(),
  })
  .meta({ id: 'TenantChange' });

export type NewTenant = z.output<typeof newTenant>;
export type TenantChange = z.output<typeof tenantChange>;
