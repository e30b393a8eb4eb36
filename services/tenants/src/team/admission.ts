import {
  type Key,
  KeyKind,
  lowerRole,
  type Member,
  Refusal,
  refuseSuspended,
  Role,
  type Terms,
} from '@sessionboxer/contracts';
import { hasExpired } from './secret.js';
import { type Team, type TeamCommand } from './team.js';

export interface Holder {
  readonly key: Key;
  readonly member: Member;
  readonly terms?: Terms;
}

export function holderOf({ keys, members, terms }: Team, keyId: string): Holder {
  const key = keys.find(({ id }) => id === keyId);
  const member = members.find(({ id }) => id === key?.userId);
  if (!key || !member) throw unknownKey(KeyKind.API);
  return { key, member, terms };
}

/** The role with which the key acts now. */
export function admit({ key, member, terms }: Holder, nowMs: number): Role {
  if (hasExpired(key, nowMs)) {
    if (key.kind !== KeyKind.API) throw unknownKey(key.kind);
    throw new Refusal('unauthenticated', 'key_expired', 'This API key has expired. Get a new one.');
  }
  refuseSuspended(terms);
  return lowerRole(key.role, member.role);
}

/** The API has judged the key already, but a request can be held open until after a demotion. */
export function asOwner(keyId: string, nowMs: number, command: TeamCommand): TeamCommand {
  return (state) => {
    if (admit(holderOf(state, keyId), nowMs) === Role.OWNER) return command(state);
    throw new Refusal('forbidden', 'role_too_low', 'Only an owner can do that.');
  };
}

export function unknownKey(kind: KeyKind): Refusal {
  switch (kind) {
    case KeyKind.BROWSER:
      return new Refusal('unauthenticated', 'signed_out', 'You are signed out. Sign in again.');
    case KeyKind.LINK: {
      const message = 'This link has been used, or has expired. Get a new one.';
      return new Refusal('unauthenticated', 'invalid_link', message);
    }
    default: {
      const message = 'This API key is not known, or was revoked. Check that it was copied whole.';
      return new Refusal('unauthenticated', 'invalid_key', message);
    }
  }
}
