import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  checkedTitle,
  type Invitation,
  InvitationWithdrawnSchema,
  InvitedSchema,
  type InviteRequest,
  LIMITS,
  type Member,
  MemberJoinedSchema,
  MemberRemovedSchema,
  type Person,
  Refusal,
  Role,
  RoleChangedSchema,
} from '@sessionboxer/contracts';
import { revoke } from './keys.js';
import { hasExpired, hashOf, type Minted, refuseRepeat } from './secret.js';
import type { Team, TeamCommand, TeamEvent } from './team.js';

const INVITATION_MS = 7 * 24 * 3_600_000;

export function memberOf({ members }: Team, userId: string): Member {
  const member = members.find(({ id }) => id === userId);
  if (member) return member;
  const message = 'There is no such member. See GET /v1/members.';
  throw new Refusal('not_found', 'member_not_found', message);
}

export function changeRole(userId: string, role: Role): TeamCommand {
  return (state) =>
    memberOf(state, userId).role === role
      ? []
      : [...stepDown(state, userId), create(RoleChangedSchema, { userId, role })];
}

export function removeMember(userId: string): TeamCommand {
  return (state) => [
    ...stepDown(state, userId),
    ...revoke(state.keys.filter((key) => key.userId === userId)),
    create(MemberRemovedSchema, { userId }),
  ];
}

/** An owner's open invitations would be a way back in. */
function stepDown(state: Team, userId: string): TeamEvent[] {
  if (memberOf(state, userId).role !== Role.OWNER) return [];
  if (!state.members.some(({ id, role }) => role === Role.OWNER && id !== userId)) {
    const message = 'That is the only owner. Make another member an owner first.';
    throw new Refusal('conflict', 'last_owner', message);
  }
  return withdraw(state.invitations.filter(({ inviterId }) => inviterId === userId));
}

export function invite(inviterId: string, request: InviteRequest, minted: Minted): TeamCommand {
  return (state) => {
    const { id, secret, nowMs } = minted;
    refuseRepeat([...state.invitations, ...state.members], id);
    const spent = state.invitations.filter((it) => hasExpired(it, nowMs));
    if (state.members.length + state.invitations.length - spent.length >= LIMITS.members) {
      const message = `A tenant has at most ${LIMITS.members} members and invitations. Remove one first.`;
      throw new Refusal('conflict', 'too_many_members', message);
    }
    const invitation = {
      id,
      inviterId,
      name: checkedTitle(request.name, 'name'),
      email: request.email?.toLowerCase(),
      role: request.role,
      expiresAt: timestampFromMs(nowMs + INVITATION_MS),
    };
    return [...withdraw(spent), create(InvitedSchema, { invitation, sha256: hashOf(secret) })];
  };
}

export function withdrawInvitation(invitationId: string): TeamCommand {
  return ({ invitations }) => {
    const found = invitations.filter(({ id }) => id === invitationId);
    if (found.length > 0) return withdraw(found);
    const message = 'There is no such invitation. See GET /v1/invitations.';
    throw new Refusal('not_found', 'invitation_not_found', message);
  };
}

/** The member gets the invitation's id. Without a provider there is no person, only the secret. */
export function join(invitationId: string, person: Person | undefined, nowMs: number): TeamCommand {
  return ({ invitations, members }) => {
    const invitation = invitations.find(({ id }) => id === invitationId);
    if (!invitation || hasExpired(invitation, nowMs)) throw spentInvitation();
    const { id, name, email = person?.email, role } = invitation;
    if (person && email?.toLowerCase() !== person.email?.toLowerCase()) {
      const message =
        'This invitation is for another verified email address. Sign in with that, or ask for a new one.';
      throw new Refusal('forbidden', 'invited_another', message);
    }
    const subject = person?.subject;
    if (person && members.some((it) => it.subject === subject)) {
      const message = 'You are a member of this tenant already. Sign in at /auth/login.';
      throw new Refusal('conflict', 'already_member', message);
    }
    const member = { id, name, email, role, subject, joinedAt: timestampFromMs(nowMs) };
    return [create(MemberJoinedSchema, { member, invitationId })];
  };
}

export function spentInvitation(): Refusal {
  const message = 'This invitation has been used or withdrawn, or has expired. Ask for a new one.';
  return new Refusal('unauthenticated', 'invalid_invitation', message);
}

function withdraw(invitations: readonly Invitation[]): TeamEvent[] {
  return invitations.map(({ id }) => create(InvitationWithdrawnSchema, { invitationId: id }));
}
