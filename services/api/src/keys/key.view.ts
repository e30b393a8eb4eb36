import { type IssuedKey, type Key, KeyKind, present } from '@sessionboxer/contracts';
import { z } from 'zod';
import { roles } from '../shapes/role.js';
import { presentTime, timeView } from '../shapes/time.js';
import { Words } from '../shapes/words.js';

const kinds = new Words(
  [
    ['api', KeyKind.API],
    ['browser', KeyKind.BROWSER],
    ['link', KeyKind.LINK],
  ],
  'KeyKind',
);

export const keyView = z
  .object({
    id: z.string(),
    kind: kinds.word,
    name: z.string(),
    userId: z.string(),
    role: roles.word.describe("It acts with the lower of this and its member's."),
    createdAt: timeView,
    expiresAt: timeView.nullable(),
    lastUsedAt: timeView.nullable().describe('Of an API key, to the minute.'),
  })
  .meta({ id: 'Key' });

export const issuedKeyView = keyView
  .extend({ apiKey: z.string().describe('Shown only here.') })
  .meta({ id: 'IssuedKey' });

export const linkView = z
  .object({ url: z.string(), expiresAt: timeView })
  .meta({ id: 'SignInLink' });

export type KeyView = z.output<typeof keyView>;
export type IssuedKeyView = z.output<typeof issuedKeyView>;
export type LinkView = z.output<typeof linkView>;

export function presentKey({
  id,
  kind,
  name,
  userId,
  role,
  createdAt,
  expiresAt,
  lastUsedAt,
}: Key): KeyView {
  return {
    id,
    kind: kinds.of(kind),
    name,
    userId,
    role: roles.of(role),
    createdAt: presentTime(createdAt),
    expiresAt: expiresAt ? presentTime(expiresAt) : null,
    lastUsedAt: lastUsedAt ? presentTime(lastUsedAt) : null,
  };
}

export function presentIssuedKey({ key, secret }: IssuedKey): IssuedKeyView {
  return { ...presentKey(present(key, 'key')), apiKey: secret };
}

export const signInView = z
  .object({ providerUrl: z.string().nullable().describe('Null without a sign-in provider.') })
  .meta({ id: 'SignIn' });

export type SignInView = z.output<typeof signInView>;
