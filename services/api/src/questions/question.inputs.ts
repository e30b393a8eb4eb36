import { LIMITS } from '@sessionboxer/contracts';
import { z } from 'zod';
import { listOf, text } from '../input/fields.js';

const MAX_CHOSEN = 1_000;

const words = text(LIMITS.answerLength);
const value = z.union([words, z.number(), z.boolean(), listOf(words, MAX_CHOSEN)], {
  error: `give a string of at most ${LIMITS.answerLength} characters, a number, a boolean or a list of strings.`,
});

export const newAnswer = z
  .strictObject({
    values: z
      .record(z.string(), value, { error: "give an object with the fields' ids as its names." })
      .default({})
      .describe('By the ids of the fields. A plan has none: to answer is to approve it.'),
  })
  .meta({ id: 'NewAnswer' });

export type NewAnswer = z.output<typeof newAnswer>;
