import { z } from 'zod';
import { inDigits, shortText, text, uint32 } from '../input/fields.js';
import { DEFAULT_PAGE_SIZE, pageSize } from '../shapes/page.js';

const from = shortText
  .optional()
  .describe("A snapshot's id. By default the one before, or else the box as it began.");

export const changesQuery = z.object({
  from,
  scope: z
    .enum(['all', 'workspace'], { error: 'give all or workspace.' })
    .default('all')
    .describe('`workspace` leaves out the rest of the box, and what git ignores.'),
  after: inDigits(uint32).default(0),
  limit: pageSize.default(DEFAULT_PAGE_SIZE),
});

export const patchQuery = z.object({
  from,
  path: text(4_096).regex(/^\/[^\0]*$/, { error: 'give an absolute path, as the diff lists it.' }),
});

export type ChangesQuery = z.output<typeof changesQuery>;
export type PatchQuery = z.output<typeof patchQuery>;
