import { z } from 'zod';

const MAX_UINT32 = 2 ** 32 - 1;

/** For names and titles, whose own rules are the services'. */
export const shortText = text(1_000);

export const uint32 = wholeNumber(0, MAX_UINT32);

/** Zod's `max` counts code points, and our limits count UTF-16 code units. */
export function text(maxLength: number): z.ZodString {
  const error = `give a string of at most ${maxLength} characters.`;
  return z
    .string({ error })
    .refine((value) => value.length <= maxLength, { error })
    .meta({ maxLength });
}

export function wholeNumber(least: number, most: number): z.ZodInt {
  const error = `give a whole number from ${least} to ${most}.`;
  return z.int({ error, abort: true }).min(least).max(most);
}

/** A number in a URL or header. Coercion would also take "", "0x10" and "1e3". */
export function inDigits(number: z.ZodInt): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    number,
  );
}

export function listOf<Item>(item: z.ZodType<Item>, maxItems: number): z.ZodType<Item[]> {
  const error = `give a list of at most ${maxItems} items.`;
  // The length first: each bad item costs an issue, and a body can hold a great many.
  return z.preprocess((value, context) => {
    if (Array.isArray(value) && value.length > maxItems) context.addIssue(error);
    return value;
  }, z.array(item, { error }).max(maxItems));
}

export function mapOf(
  value: z.ZodString,
  maxProperties: number,
): z.ZodType<Record<string, string>> {
  const error = `give an object of at most ${maxProperties} strings, with names of 1 to 200 characters.`;
  return z.preprocess(
    (given, context) => {
      const names = Object.keys(typeof given === 'object' ? (given ?? {}) : {});
      if (names.length > maxProperties || !names.every(isMapKey)) context.addIssue(error);
      return given;
    },
    z.record(z.string(), value, { error }).meta({ maxProperties }),
  );
}

// Zod would drop `__proto__` without a word.
function isMapKey(name: string): boolean {
  return name.length >= 1 && name.length <= 200 && name !== '__proto__';
}
