import type { GitIdentity } from '@sessionboxer/contracts';
import { z } from 'zod';
import { text } from '../input/fields.js';

// Git drops angle brackets and line ends from both, and refuses a name that is only punctuation.
export const gitIdentity = z
  .strictObject({
    name: text(200).regex(/^(?=.*[\p{L}\p{N}])[^<>\p{Cc}]+$/u, {
      error: 'give a name on one line, without "<" or ">".',
    }),
    email: text(254).regex(/^[^<>@\s\p{Cc}]+@[^<>@\s\p{Cc}]+$/u, {
      error: 'give an e-mail address, such as you@example.com.',
    }),
  })
  .meta({ id: 'GitIdentity' });

export const gitIdentityView = z
  .object({ name: z.string(), email: z.string() })
  .nullable()
  .describe('The author of commits.');

export function presentGitIdentity(
  identity: GitIdentity | undefined,
): z.output<typeof gitIdentityView> {
  return identity ? { name: identity.name, email: identity.email } : null;
}
