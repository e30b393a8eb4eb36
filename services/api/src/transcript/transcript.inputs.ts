import { LIMITS } from '@sessionboxer/contracts';
import { z } from 'zod';
import { inDigits, shortText, uint32 } from '../input/fields.js';
import { pageSize } from '../shapes/page.js';

export const seq = inDigits(uint32);

export const eventsQuery = z.object({
  after: seq.default(0).describe('The `seq` of the last entry that the client has.'),
});

export const transcriptQuery = eventsQuery.extend({
  limit: pageSize.default(LIMITS.pageSize),
  before: seq.optional().describe('Only the entries with a lower `seq`.'),
  last: pageSize
    .optional()
    .describe('Without `after`, begin so many entries before the end, or before `before`.'),
  branch: shortText.optional().describe('Default: the current one.'),
});

export type EventsQuery = z.output<typeof eventsQuery>;
export type TranscriptQuery = z.output<typeof transcriptQuery>;
