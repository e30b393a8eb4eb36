import { inspect } from 'node:util';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { describe, expect, it } from '@jest/globals';
import { KeyKind, Role } from '@sessionboxer/contracts';
import { given } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import { admit, asOwner, holderOf } from './admission.js';
import { grantKey, issueKey, redeemLink, revokeKey } from './keys.js';
import { changeRole, invite, join, removeMember } from './members.js';
import { changeTerms, foundTeam } from './operating.js';
import { hashOf } from './secret.js';
import { team } from './team.js';

const HOUR_MS = 3_600_000;
const minted = (id, nowMs = 0) => ({ id, secret: `secret of ${id}`, nowMs });
const refusal = (code) => expect.objectContaining({ code });
const roleOf = ({ state }, keyId, nowMs = 0) => admit(holderOf(state, keyId), nowMs);
const founded = given(team).after(foundTeam('Team', 'founder', minted('first')));
const adding = (id, role) => [
  invite('founder', { name: id, role }, minted(id)),
  join(id, undefined, 0),
  grantKey({ kind: KeyKind.API, name: 'Key', userId: id, role }, minted(`${id}'s`)),
];
const issuing = (keyId, id, fields = {}) =>
  issueKey({ keyId }, { kind: KeyKind.API, name: id, ...fields }, minted(id));

describe('a key', () => {
  it('is recorded by its hash alone', () => {
    const [issued] = founded.when(issuing('first', 'second'));

    expect(issued.sha256).toEqual(hashOf('secret of second'));
    expect(inspect(issued, { depth: null })).not.toContain('secret of');
  });

  it("has the lower of its own role and its member's, until it expires or the tenant is suspended", () => {
    const two = founded.after(
      ...adding('other', Role.OWNER),
      issuing("other's", 'brief', { expiresAt: timestampFromMs(5) }),
    );

    expect(roleOf(two.after(changeRole('other', Role.VIEWER)), "other's")).toBe(Role.VIEWER);
    expect(roleOf(two, 'brief', 4)).toBe(Role.OWNER);
    expect(() => roleOf(two, 'brief', 5)).toThrow(refusal('key_expired'));
    expect(() => roleOf(two.after(changeTerms({ suspended: true })), 'first')).toThrow(
      refusal('tenant_suspended'),
    );
  });

  it('neither makes nor revokes a wider one', () => {
    const narrow = founded.after(issuing('first', 'narrow', { role: Role.MEMBER }));

    expect(() => narrow.when(issuing('narrow', 'wide', { role: Role.OWNER }))).toThrow(
      refusal('role_too_low'),
    );
    expect(() => narrow.when(revokeKey({ keyId: 'narrow' }, 'first'))).toThrow(
      refusal('key_not_found'),
    );
    const linked = narrow.after(
      issuing('narrow', 'link', { kind: KeyKind.LINK }),
      redeemLink('link', minted('browser')),
    );
    expect(roleOf(linked, 'browser')).toBe(Role.MEMBER);
  });

  it('is one of at most 20 of its kind, and only links and cookies give way', () => {
    const many = (kind) => Array.from({ length: 20 }, (_, n) => issuing('first', `${n}`, { kind }));

    expect(() => founded.after(...many(KeyKind.API))).toThrow(refusal('too_many_keys'));
    const { keys } = founded.after(
      ...many(KeyKind.LINK),
      issuing('first', 'last', { kind: KeyKind.LINK }),
    ).state;
    expect(keys.map(({ id }) => id).slice(0, 2)).toEqual(['first', '1']);
  });

  it('is not replaced by a repeat of its request', () => {
    const once = founded.after(issuing('first', 'second'));

    expect(() => once.when(issuing('first', 'second'))).toThrow(refusal('already_issued'));
  });

  it('is no link, and a link lasts an hour', () => {
    const linked = founded.after(issuing('first', 'link', { kind: KeyKind.LINK }));

    expect(() => linked.when(redeemLink('first', minted('browser')))).toThrow(
      refusal('invalid_link'),
    );
    expect(() => linked.when(redeemLink('link', minted('browser', HOUR_MS)))).toThrow(
      refusal('invalid_link'),
    );
  });
});

describe('an invitation', () => {
  const invited = founded.after(
    ...adding('other', Role.OWNER),
    invite('other', { name: 'New', role: Role.OWNER }, minted('new')),
  );

  it('lasts a week', () => {
    expect(() => invited.when(join('new', undefined, 168 * HOUR_MS))).toThrow(
      refusal('invalid_invitation'),
    );
  });

  it.each([
    ['removed', removeMember('other')],
    ['no longer an owner', changeRole('other', Role.MEMBER)],
  ])('goes when its inviter is %s', (_how, command) => {
    expect(invited.after(command).state.invitations).toEqual([]);
  });
});

describe('a team', () => {
  it('takes no order from one who was an owner when their request began', () => {
    const demoted = founded.after(...adding('other', Role.OWNER), changeRole('other', Role.MEMBER));
    const promotion = changeRole('other', Role.OWNER);

    expect(() => demoted.when(asOwner("other's", 0, promotion))).toThrow(refusal('role_too_low'));
    expect(demoted.when(asOwner('first', 0, promotion))).toHaveLength(1);
  });

  it('gives the operator no key once it has removed its founder', () => {
    const own = founded.after(...adding('other', Role.OWNER), removeMember('founder'));

    expect(founded.after(foundTeam('Team', 'founder', minted('again'))).state.keys).toHaveLength(2);
    expect(() => own.when(foundTeam('Team', 'founder', minted('again')))).toThrow(
      refusal('founder_removed'),
    );
  });

  it('always has an owner, and no key without a member', async () => {
    const anyone = fc.constantFrom('founder', 'a', 'b');
    const role = fc.constantFrom(Role.VIEWER, Role.MEMBER, Role.OWNER);
    const command = fc.oneof(
      anyone.map(removeMember),
      fc.tuple(anyone, role).map((it) => changeRole(...it)),
    );

    await fc.assert(
      fc.property(fc.array(command), (commands) => {
        let scenario = founded.after(...adding('a', Role.OWNER), ...adding('b', Role.MEMBER));
        for (const next of commands) {
          try {
            scenario = scenario.after(next);
          } catch (error) {
            if (!['last_owner', 'member_not_found'].includes(error.code)) throw error;
          }
        }
        const { members, keys } = scenario.state;
        expect(members.map((it) => it.role)).toContain(Role.OWNER);
        expect(keys.map(({ userId }) => userId)).toEqual(members.map(({ id }) => id));
      }),
    );
  });
});
