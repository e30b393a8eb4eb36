import type { Invitation, Member } from '@sessionboxer/contracts';
import { z } from 'zod';
import { roles } from '../shapes/role.js';
import { presentTime, timeView } from '../shapes/time.js';

const person = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string().nullable(),
  role: roles.word,
});

export const memberView = person.extend({ joinedAt: timeView }).meta({ id: 'Member' });
export const invitationView = person.extend({ expiresAt: timeView }).meta({ id: 'Invitation' });

export const issuedInvitationView = invitationView
  .extend({ url: z.string().describe('Shown only here. It works once.') })
  .meta({ id: 'IssuedInvitation' });

const tenantName = z.object({ id: z.string(), name: z.string() }).meta({ id: 'TenantName' });

export const meView = z
  .object({
    member: memberView,
    role: roles.word.describe("This key's, which may be lower than the member's."),
    tenant: tenantName,
    otherTenants: z.array(tenantName).describe('Sign in to one at /auth/login?tenant=<id>.'),
  })
  .meta({ id: 'Me' });

export type MemberView = z.output<typeof memberView>;
export type InvitationView = z.output<typeof invitationView>;
export type IssuedInvitationView = z.output<typeof issuedInvitationView>;
export type MeView = z.output<typeof meView>;

export function presentMember(member: Member): MemberView {
  return { ...presentPerson(member), joinedAt: presentTime(member.joinedAt) };
}

export function presentInvitation(invitation: Invitation): InvitationView {
  return { ...presentPerson(invitation), expiresAt: presentTime(invitation.expiresAt) };
}

function presentPerson({ id, name, email, role }: Member | Invitation): z.output<typeof person> {
  return { id, name, email: email ?? null, role: roles.of(role) };
}
