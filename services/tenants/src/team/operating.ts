import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  KeyKind,
  MemberJoinedSchema,
  Refusal,
  Role,
  TeamFoundedSchema,
  type TenantChange,
  TenantDeletedSchema,
  TermsChangedSchema,
} from '@sessionboxer/contracts';
import { inSequence } from '@sessionboxer/event-store';
import { grantKey } from './keys.js';
import type { Minted } from './secret.js';
import { team, type TeamCommand } from './team.js';

/** Once a tenant has removed its founder, the operator has no way to a key of it. */
export function foundTeam(name: string, userId: string, minted: Minted): TeamCommand {
  const founder = { name: 'Owner', role: Role.OWNER };
  const found: TeamCommand = ({ phase, members }) => {
    if (members.some(({ id }) => id === userId)) return [];
    if (phase !== 'unfounded') {
      const message =
        'That tenant has removed its founder, or is deleted. Ask one of its owners for a key.';
      throw new Refusal('conflict', 'founder_removed', message);
    }
    const member = { ...founder, id: userId, joinedAt: timestampFromMs(minted.nowMs) };
    return [create(TeamFoundedSchema, { name }), create(MemberJoinedSchema, { member })];
  };
  return inSequence(team, found, grantKey({ ...founder, kind: KeyKind.API, userId }, minted));
}

export function changeTerms({ suspended, quotas }: TenantChange): TeamCommand {
  return ({ phase, terms: before }) => {
    if (phase !== 'active') throw noSuchTenant();
    const terms = {
      revision: before.revision + 1,
      suspended: suspended ?? before.suspended,
      quotas: quotas ?? before.quotas,
    };
    return [create(TermsChangedSchema, { terms })];
  };
}

/** Two steps, because a wrong id would erase a team's work for good. */
export const deleteTenant: TeamCommand = ({ phase, terms }) => {
  if (phase !== 'active') throw noSuchTenant();
  if (terms.suspended) return [create(TenantDeletedSchema)];
  const message = 'Suspend the tenant first, with PATCH {"suspended": true}.';
  throw new Refusal('conflict', 'tenant_not_suspended', message);
};

export function noSuchTenant(): Refusal {
  return new Refusal('not_found', 'tenant_not_found', 'There is no such tenant. Check its id.');
}
