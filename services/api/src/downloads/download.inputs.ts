import { z } from 'zod';
import { shortText, text } from '../input/fields.js';

export const fileQuery = z.object({
  path: text(4_096).regex(/^[^\0]+$/, {
    error: 'give a path under /workspace, such as app/README.md.',
  }),
});

export const changesQuery = z.object({
  repo: shortText.optional().describe("A repository's name. By default all of them."),
  base: shortText
    .regex(/^[^-\0][^\0]*$/, { error: 'give a revision, such as HEAD or origin/main.' })
    .optional()
    .describe('A git revision. By default the commit that was cloned.'),
});

export type FileQuery = z.output<typeof fileQuery>;
export type ChangesQuery = z.output<typeof changesQuery>;
