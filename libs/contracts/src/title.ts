import { LIMITS } from './limits.js';
import { Refusal } from './refusal.js';

/** A name as it is stored: trimmed, and on one line. */
export function checkedTitle(text: string, field: string): string {
  const title = text.trim();
  if (title === '' || title.length > LIMITS.titleLength || /\p{Cc}/u.test(title)) {
    throw Refusal.invalidField(field, `give one line of 1 to ${LIMITS.titleLength} characters.`);
  }
  return title;
}
