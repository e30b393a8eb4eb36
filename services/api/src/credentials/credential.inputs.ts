import { z } from 'zod';
import { text } from '../input/fields.js';

export const newCredential = z
  .strictObject({
    token: text(8_192),
    baseUrl: text(2_000)
      .optional()
      .describe("In place of the provider's API, or of https://github.com."),
  })
  .meta({ id: 'NewCredential' });

export type NewCredential = z.output<typeof newCredential>;
