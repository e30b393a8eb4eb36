import { create } from '@bufbuild/protobuf';
import { type Timestamp, timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  type Caller,
  checkedTitle,
  type IssueKeyRequest,
  type Key,
  KeyIssuedSchema,
  KeyKind,
  KeyRevokedSchema,
  LIMITS,
  lowerRole,
  Refusal,
  refuseSuspended,
  Role,
} from '@sessionboxer/contracts';
import { admit, holderOf, unknownKey } from './admission.js';
import { hasExpired, hashOf, type Minted, refuseRepeat } from './secret.js';
import type { Team, TeamCommand, TeamEvent } from './team.js';

const LIFETIMES_MS = new Map([
  [KeyKind.BROWSER, 14 * 24 * 3_600_000],
  [KeyKind.LINK, 3_600_000],
]);

type Asker = Pick<Caller, 'keyId'>;

export interface Grant {
  readonly kind: KeyKind;
  readonly name: string;
  readonly userId: string;
  readonly role: Role;
  readonly expiresAt?: Timestamp;
}

/** Of links and cookies, the oldest that is no wider gives way. */
export function grantKey(grant: Grant, { id, secret, nowMs }: Minted): TeamCommand {
  return ({ keys, terms }) => {
    refuseSuspended(terms);
    const { kind, userId } = grant;
    refuseRepeat(keys, id);
    const held = keys.filter((it) => it.userId === userId && it.kind === kind);
    const yielding = held.filter(
      (it) => kind !== KeyKind.API && (it.role <= grant.role || hasExpired(it, nowMs)),
    );
    const isFull = held.length >= LIMITS.keysOfMember;
    if (isFull && yielding.length === 0) {
      const message = `You have ${LIMITS.keysOfMember} keys of that kind. Revoke one first.`;
      throw new Refusal('conflict', 'too_many_keys', message);
    }
    const lifetimeMs = LIFETIMES_MS.get(kind);
    const expiresAt = lifetimeMs ? timestampFromMs(nowMs + lifetimeMs) : grant.expiresAt;
    const key = { ...grant, id, createdAt: timestampFromMs(nowMs), expiresAt };
    return [
      ...revoke(yielding.slice(0, isFull ? 1 : 0)),
      create(KeyIssuedSchema, { key, sha256: hashOf(secret) }),
    ];
  };
}

export function issueKey({ keyId }: Asker, request: IssueKeyRequest, minted: Minted): TeamCommand {
  return (state) => {
    const holder = holderOf(state, keyId);
    const own = admit(holder, minted.nowMs);
    const { kind, role = own, expiresAt } = request;
    if (lowerRole(role, own) !== role) {
      const message = 'A key cannot have a higher role than you have. Choose a lower one.';
      throw new Refusal('forbidden', 'role_too_low', message, 'role');
    }
    if (hasExpired(request, minted.nowMs))
      throw Refusal.invalidField('expiresAt', 'give a time in the future.');
    const name = checkedTitle(request.name, 'name');
    return grantKey({ kind, name, userId: holder.member.id, role, expiresAt }, minted)(state);
  };
}

export function redeemLink(linkId: string, minted: Minted): TeamCommand {
  return (state) => {
    const link = state.keys.find(({ id, kind }) => id === linkId && kind === KeyKind.LINK);
    if (!link || hasExpired(link, minted.nowMs)) throw unknownKey(KeyKind.LINK);
    const grant = { kind: KeyKind.BROWSER, name: 'Browser', userId: link.userId, role: link.role };
    return [...revoke([link]), ...grantKey(grant, minted)(state)];
  };
}

/** A narrow key cannot revoke its member's wider ones. */
export function keysManagedBy({ keyId }: Asker, state: Team): Key[] {
  const { key: own, member } = holderOf(state, keyId);
  const role = lowerRole(own.role, member.role);
  if (role === Role.OWNER) return [...state.keys];
  return state.keys.filter(
    (key) => key.userId === member.id && lowerRole(key.role, member.role) <= role,
  );
}

export function revokeKey(asker: Asker, id: string): TeamCommand {
  return (state) => {
    const found = keysManagedBy(asker, state).filter((key) => key.id === id);
    if (found.length > 0) return revoke(found);
    throw new Refusal('not_found', 'key_not_found', 'There is no such key. See GET /v1/keys.');
  };
}

export function revoke(keys: readonly Key[]): TeamEvent[] {
  return keys.map(({ id }) => create(KeyRevokedSchema, { keyId: id }));
}
