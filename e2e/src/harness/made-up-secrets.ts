import { randomBytes } from 'node:crypto';
import { type Contents, wordsIn } from './search.js';

export function madeUpSecret(): string {
  return `made-up-${randomBytes(12).toString('hex')}`;
}

/** What each of them is masked as. */
export const STARS = '*'.repeat(madeUpSecret().length);

/** A place comes with a word that it does hold, to show that the search can find one there. */
export type Places = Record<string, [control: string, read: () => Contents | Promise<Contents>]>;

/** Each as `place: secret`. */
export async function leaksIn(places: Places, secrets: readonly string[]): Promise<string[]> {
  const leaks: string[] = [];
  for (const [place, [control, read]] of Object.entries(places)) {
    const [first, ...found] = await wordsIn(await read(), [control, ...secrets]);
    if (first !== control) throw new Error(`The search misses "${control}" in the ${place}.`);
    leaks.push(...found.map((secret) => `${place}: ${secret}`));
  }
  return leaks;
}
