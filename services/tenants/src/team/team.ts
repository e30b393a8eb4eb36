import { create, type MessageShape } from '@bufbuild/protobuf';
import {
  type Invitation,
  InvitationWithdrawnSchema,
  InvitedSchema,
  type Key,
  KeyIssuedSchema,
  KeyRevokedSchema,
  type Member,
  MemberJoinedSchema,
  MemberRemovedSchema,
  present,
  RoleChangedSchema,
  TeamFoundedSchema,
  TenantDeletedSchema,
  type Terms,
  TermsChangedSchema,
  TermsSchema,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';

const EVENTS = [
  TeamFoundedSchema,
  TermsChangedSchema,
  TenantDeletedSchema,
  MemberJoinedSchema,
  RoleChangedSchema,
  MemberRemovedSchema,
  InvitedSchema,
  InvitationWithdrawnSchema,
  KeyIssuedSchema,
  KeyRevokedSchema,
];

export type TeamSchema = (typeof EVENTS)[number];
export type TeamEvent = MessageShape<TeamSchema>;
export type TeamCommand = Decide<Team, TeamEvent>;

/** Who may act in a tenant, and on what terms. */
export interface Team {
  readonly phase: 'unfounded' | 'active' | 'deleted';
  readonly terms: Terms;
  readonly members: readonly Member[];
  readonly invitations: readonly Invitation[];
  /** Oldest first. */
  readonly keys: readonly Key[];
}

const initial: Team = {
  phase: 'unfounded',
  terms: create(TermsSchema),
  members: [],
  invitations: [],
  keys: [],
};

export const team: Aggregate<Team, TeamSchema> = {
  kind: 'team',
  revision: 1,
  events: EVENTS,
  initial,
  evolve: (state, event) => ({ ...state, ...changeBy(event, state) }),
};

function changeBy(event: TeamEvent, { members, invitations, keys }: Team): Partial<Team> {
  switch (event.$typeName) {
    case 'tenants.v1.TeamFounded':
      return { phase: 'active' };
    case 'tenants.v1.TermsChanged':
      return { terms: present(event.terms, 'terms') };
    case 'tenants.v1.TenantDeleted':
      return { ...initial, phase: 'deleted' };
    case 'tenants.v1.MemberJoined':
      return {
        members: [...members, present(event.member, 'member')],
        invitations: without(invitations, event.invitationId),
      };
    case 'tenants.v1.RoleChanged': {
      const { userId, role } = event;
      return { members: members.map((it) => (it.id === userId ? { ...it, role } : it)) };
    }
    case 'tenants.v1.MemberRemoved':
      return { members: without(members, event.userId) };
    case 'tenants.v1.Invited':
      return { invitations: [...invitations, present(event.invitation, 'invitation')] };
    case 'tenants.v1.InvitationWithdrawn':
      return { invitations: without(invitations, event.invitationId) };
    case 'tenants.v1.KeyIssued':
      return { keys: [...keys, present(event.key, 'key')] };
    case 'tenants.v1.KeyRevoked':
      return { keys: without(keys, event.keyId) };
  }
}

function without<Item extends { id: string }>(items: readonly Item[], id?: string): Item[] {
  return items.filter((item) => item.id !== id);
}
