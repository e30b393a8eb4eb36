import { z } from 'zod';
import { inDigits, shortText, uint32 } from '../input/fields.js';
import { DEFAULT_PAGE_SIZE, pageSize } from '../shapes/page.js';

export const snapshotsQuery = z.object({
  after: inDigits(uint32).default(0).describe('An ordinal.'),
  limit: pageSize.default(DEFAULT_PAGE_SIZE),
});

export const snapshotChange = z
  .strictObject({
    name: shortText.nullable().optional().describe('Null or an empty string removes it.'),
    pinned: z.boolean().optional().describe('A pin protects it from retention and deletion.'),
  })
  .meta({ id: 'SnapshotChange' });

export type SnapshotChange = z.output<typeof snapshotChange>;
export type SnapshotsQuery = z.output<typeof snapshotsQuery>;
