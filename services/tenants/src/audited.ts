import * as contracts from '@sessionboxer/contracts';
import { audit, type AuditNote } from '@sessionboxer/event-store';

const named = ({ name }: { name: string }): AuditNote => ({ subject: name });
const roleOf = (role = contracts.Role.UNSPECIFIED): string => contracts.Role[role].toLowerCase();

export const AUDITED = [
  audit(contracts.TeamFoundedSchema, 'tenant.created'),
  audit(contracts.TermsChangedSchema, 'tenant.terms_changed', ({ terms }) => ({
    detail: terms?.suspended ? 'suspended' : undefined,
  })),
  audit(contracts.SettingsChangedSchema, 'settings.changed'),
  audit(contracts.InvitedSchema, 'invitation.created', ({ invitation }) => ({
    subject: invitation?.id,
    detail: roleOf(invitation?.role),
  })),
  audit(contracts.InvitationWithdrawnSchema, 'invitation.withdrawn', (it) => ({
    subject: it.invitationId,
  })),
  audit(contracts.MemberJoinedSchema, 'member.joined', ({ member }) => ({
    subject: member?.id,
    detail: roleOf(member?.role),
  })),
  audit(contracts.RoleChangedSchema, 'member.role_changed', ({ userId, role }) => ({
    subject: userId,
    detail: roleOf(role),
  })),
  audit(contracts.MemberRemovedSchema, 'member.removed', ({ userId }) => ({ subject: userId })),
  audit(contracts.KeyIssuedSchema, 'key.issued', ({ key }) => ({
    subject: key?.id,
    detail: key && contracts.KeyKind[key.kind].toLowerCase(),
  })),
  audit(contracts.KeyRevokedSchema, 'key.revoked', ({ keyId }) => ({ subject: keyId })),
  audit(contracts.CredentialSetSchema, 'credential.set', named),
  audit(contracts.CredentialRemovedSchema, 'credential.removed', named),
  audit(contracts.AgentRegisteredSchema, 'agent.registered', named),
  audit(contracts.AgentRemovedSchema, 'agent.removed', named),
  audit(contracts.VariableSetSchema, 'variable.set', named),
  audit(contracts.VariableRemovedSchema, 'variable.removed', named),
  audit(contracts.McpServerSetSchema, 'mcp_server.set', named),
  audit(contracts.McpServerRemovedSchema, 'mcp_server.removed', named),
];
