import type { GitIdentity } from '@sessionboxer/contracts';
import { z } from 'zod';
import { text } from '../input/fields.js';

// Git drops angle brackets and line ends from both, and refuses a name that is only punctuation.
const NAME = /^(?=.*[\p{L}\p{N}])[^<>\p{Cc}]+$/u;
const EMAIL = /^[^<>@\s\p{Cc}]+@[^<>@\s\p{Cc}]+$/u;

// Refinements, because OpenAPI's patterns have no Unicode properties.
export const gitIdentity = z
  .strictObject({
    name: text(200).refine((name) => NAME.test(name), {
      error: 'give a name on one line, without "<" or ">".',
    }),
    email: text(254).refine((email) => EMAIL.test(email), {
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
