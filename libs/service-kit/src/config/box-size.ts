import { z } from 'zod';
import { wholeNumber } from './settings.js';

/** The runtime gives each box this much, and `sessions` counts it against a tenant's quotas. */
export const boxSize = {
  SESSIONBOXER_BOX_MEMORY_MB: wholeNumber(128, 1_048_576).default(4_096),
  SESSIONBOXER_BOX_CPUS: z.coerce
    .number({ error: 'give a number of cores from 0.1 to 1024.' })
    .min(0.1)
    .max(1_024)
    .default(2),
};
