import { create } from '@bufbuild/protobuf';
import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type Caller,
  type ChangeRoleRequest,
  CredentialSchema,
  type Invitations,
  InvitationsSchema,
  type InviteRequest,
  type IssuedInvitation,
  IssuedInvitationSchema,
  type IssuedKey,
  IssuedKeySchema,
  type IssueKeyRequest,
  KeyKind,
  type Keys,
  KeysSchema,
  type Member,
  type Members,
  MembersSchema,
  type OwnStanding,
  OwnStandingSchema,
  present,
  type TeamRef,
  TeamService,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { In } from 'typeorm';
import { removeCredential, slotOf } from '../credentials/credentials.js';
import { tenant } from '../tenant.js';
import { Vault } from '../vault.js';
import { asOwner } from './admission.js';
import { lastUses } from './key-uses.js';
import { issueKey, keysManagedBy, revokeKey } from './keys.js';
import { changeRole, invite, memberOf, removeMember, withdrawInvitation } from './members.js';
import { hasExpired, mint } from './secret.js';
import { type Team, team, type TeamCommand } from './team.js';
import { memberRows, recordOf, teamRows } from './team.projection.js';

@Controller()
export class TeamController implements ServiceImpl<typeof TeamService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly vault: Vault,
  ) {
    rpc.serve(TeamService, this);
  }

  async getOwnStanding(_request: unknown, context: HandlerContext): Promise<OwnStanding> {
    const caller = callerOf(context);
    const member = memberOf(await this.load(context), userOf(caller));
    const { subject } = member;
    const tenants = await this.store.acrossTenants(async ({ manager }) => {
      const others = subject === undefined ? [] : await manager.findBy(memberRows, { subject });
      const ids = [caller.tenantId, ...others.map(({ tenantId }) => tenantId)];
      return (await manager.findBy(teamRows, { id: In(ids) })).map(recordOf);
    });
    return create(OwnStandingSchema, {
      member,
      tenant: tenants.find(({ id }) => id === caller.tenantId),
      otherTenants: tenants.filter(({ id }) => id !== caller.tenantId),
    });
  }

  async listMembers(_request: unknown, context: HandlerContext): Promise<Members> {
    return create(MembersSchema, { members: [...(await this.load(context)).members] });
  }

  async changeRole({ userId, role }: ChangeRoleRequest, context: HandlerContext): Promise<Member> {
    return memberOf(await this.runAsOwner(context, changeRole(userId, role)), userId);
  }

  async removeMember({ id }: TeamRef, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(team, tx.tenantId, asOwner(tx.caller.keyId, Date.now(), removeMember(id)));
      const { credentials } = await tx.load(tenant, tx.tenantId);
      for (const slot of credentials.filter((it) =>
        it.startsWith(slotOf({ name: '', userId: id })),
      )) {
        await tx.execute(tenant, tx.tenantId, removeCredential(slot));
        await this.vault.remove(tx, CredentialSchema, slot);
      }
    });
    return {};
  }

  async invite(request: InviteRequest, context: HandlerContext): Promise<IssuedInvitation> {
    const caller = callerOf(context);
    const minted = mint(caller.requestId);
    const { invitations } = await this.runAsOwner(context, invite(userOf(caller), request, minted));
    const { secret } = minted;
    return create(IssuedInvitationSchema, { invitation: invitations.at(-1), secret });
  }

  async listInvitations(_request: unknown, context: HandlerContext): Promise<Invitations> {
    const { invitations } = await this.load(context);
    return create(InvitationsSchema, {
      invitations: invitations.filter((it) => !hasExpired(it, Date.now())),
    });
  }

  async withdrawInvitation({ id }: TeamRef, context: HandlerContext): Promise<object> {
    await this.runAsOwner(context, withdrawInvitation(id));
    return {};
  }

  async issueKey(request: IssueKeyRequest, context: HandlerContext): Promise<IssuedKey> {
    const caller = callerOf(context);
    const minted = mint(caller.requestId);
    const { keys } = await this.run(context, issueKey(caller, request, minted));
    return create(IssuedKeySchema, { key: keys.at(-1), secret: minted.secret });
  }

  listKeys(_request: unknown, context: HandlerContext): Promise<Keys> {
    return this.store.transact(callerOf(context), async (tx) => {
      const uses = await lastUses(tx);
      const keys = keysManagedBy(tx.caller, await tx.load(team, tx.tenantId))
        .filter((key) => key.kind === KeyKind.API || !hasExpired(key, Date.now()))
        .map((key) => {
          const usedAt = uses.get(key.id);
          return { ...key, lastUsedAt: usedAt && timestampFromDate(usedAt) };
        });
      return create(KeysSchema, { keys });
    });
  }

  async revokeKey({ id }: TeamRef, context: HandlerContext): Promise<object> {
    await this.run(context, revokeKey(callerOf(context), id));
    return {};
  }

  private load(context: HandlerContext): Promise<Team> {
    return this.store.transact(callerOf(context), (tx) => tx.load(team, tx.tenantId));
  }

  private runAsOwner(context: HandlerContext, command: TeamCommand): Promise<Team> {
    return this.run(context, asOwner(callerOf(context).keyId, Date.now(), command));
  }

  private async run(context: HandlerContext, command: TeamCommand): Promise<Team> {
    const caller = callerOf(context);
    return (await this.store.transact(caller, (tx) => tx.execute(team, tx.tenantId, command)))
      .state;
  }
}

function userOf({ actor }: Caller): string {
  return present(actor?.userId, 'user');
}
