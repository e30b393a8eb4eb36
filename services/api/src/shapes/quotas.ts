import type { Quotas } from '@sessionboxer/contracts';
import { z } from 'zod';
import { uint32, wholeNumber } from '../input/fields.js';

const amount = z.number({ error: 'give a number from 0.' }).min(0);

export const quotas = z
  .strictObject({
    runningBoxes: uint32.optional(),
    cpus: amount.optional(),
    memoryBytes: amount.optional(),
    diskBytes: amount.optional().describe('Of all boxes and snapshots.'),
    boxDiskBytes: amount.optional().describe('What one box may write.'),
    requestsPerMinute: wholeNumber(1, 1_000_000).optional(),
  })
  .meta({ id: 'NewQuotas', description: 'What is left out has no limit.' });

const limit = z.number().nullable();

export const quotasView = z
  .object({
    runningBoxes: limit,
    cpus: limit,
    memoryBytes: limit,
    diskBytes: limit,
    boxDiskBytes: limit,
    requestsPerMinute: limit,
  })
  .meta({ id: 'Quotas', description: 'Null is no limit.' });

export function presentQuotas(given: Quotas | undefined): z.output<typeof quotasView> {
  return {
    runningBoxes: given?.runningBoxes ?? null,
    cpus: given?.cpus ?? null,
    memoryBytes: given?.memoryBytes ?? null,
    diskBytes: given?.diskBytes ?? null,
    boxDiskBytes: given?.boxDiskBytes ?? null,
    requestsPerMinute: given?.requestsPerMinute ?? null,
  };
}
