import { timingSafeEqual } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller, Inject } from '@nestjs/common';
import {
  AccessService,
  type Actor,
  ActorKind,
  ActorSchema,
  type AuthenticateRequest,
  type Identity,
  IdentitySchema,
  type IssuedKey,
  IssuedKeySchema,
  KeyKind,
  type Member,
  newCaller,
  type Person,
  present,
  Refusal,
  Role,
  type SignInRequest,
  streamName,
  type WatchAccessRequest,
} from '@sessionboxer/contracts';
import { EventStore, inSequence } from '@sessionboxer/event-store';
import { callerOf, CONFIG, RpcServer } from '@sessionboxer/service-kit';
import type { TenantsConfig } from '../config.js';
import { Vault } from '../vault.js';
import { admit, holderOf, unknownKey } from './admission.js';
import { findHolder, noteUse } from './key-uses.js';
import { grantKey, redeemLink } from './keys.js';
import { join, memberOf, spentInvitation } from './members.js';
import { hashOf, mint, type Minted } from './secret.js';
import { team, type TeamCommand } from './team.js';
import { memberRows, secretRows } from './team.projection.js';

/** Where someone who signs in belongs, and what gets them a key there. */
interface Entrance {
  readonly tenantId: string;
  readonly userId: string;
  readonly command: TeamCommand;
}

@Controller()
export class AccessController implements ServiceImpl<typeof AccessService> {
  constructor(
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
    private readonly vault: Vault,
    @Inject(CONFIG) private readonly config: TenantsConfig,
  ) {
    rpc.serve(AccessService, this);
  }

  async authenticate({ secret, kind, wantsVaultStamp }: AuthenticateRequest): Promise<Identity> {
    const [sha256, nowMs] = [hashOf(secret), Date.now()];
    if (kind === KeyKind.API && timingSafeEqual(sha256, hashOf(this.config.SESSIONBOXER_ADMIN_KEY)))
      return create(IdentitySchema, { actor: { kind: ActorKind.USER, name: 'Operator' } });

    return this.store.acrossTenants(async (sql) => {
      const holder = await findHolder(sql, sha256, wantsVaultStamp);
      if (holder?.key.kind !== kind) throw unknownKey(kind);
      const role = admit(holder, nowMs);
      if (kind === KeyKind.API) await noteUse(sql, holder, nowMs);
      return create(IdentitySchema, {
        tenantId: holder.tenantId,
        actor: actorOf(holder.member),
        role,
        keyId: holder.key.id,
        requestsPerMinute: holder.terms.quotas?.requestsPerMinute,
        vaultStamp: holder.vaultDigest ? this.vault.stampOf(holder.vaultDigest) : undefined,
      });
    });
  }

  async watchAccess({ waitMs }: WatchAccessRequest, context: HandlerContext): Promise<object> {
    const caller = callerOf(context);
    const role = await this.store.waitFor(caller, {
      stream: streamName(team.kind, caller.tenantId),
      timeoutMs: waitMs,
      signal: this.rpc.patience(context),
      read: async (tx) =>
        admit(holderOf(await tx.load(team, tx.tenantId), caller.keyId), Date.now()),
      until: (now) => now < caller.role,
    });
    if (role < caller.role)
      throw new Refusal('forbidden', 'role_too_low', 'Your role has changed.');
    return {};
  }

  async signIn(request: SignInRequest, context: HandlerContext): Promise<IssuedKey> {
    const minted = mint(callerOf(context).requestId);
    const { tenantId, userId, command } = await this.entranceFor(request, minted);
    const { state } = await this.store.transact(newCaller(tenantId), async (tx) => {
      const { members, invitations } = await tx.load(team, tenantId);
      const name = [...members, ...invitations].find(({ id }) => id === userId)?.name ?? '';
      return tx.as(actorOf({ id: userId, name })).execute(team, tenantId, command);
    });
    return create(IssuedKeySchema, { key: state.keys.at(-1), secret: minted.secret });
  }

  private async entranceFor(request: SignInRequest, minted: Minted): Promise<Entrance> {
    const { way, person, kind } = request;
    if (way.case !== 'link' && way.case !== 'invitation') {
      const { tenantId, id } = await this.membership(present(person, 'person'), way.value);
      return { tenantId, userId: id, command: keyFor(id, kind, minted) };
    }
    const row = await this.store.acrossTenants(({ manager }) =>
      manager.findOneBy(secretRows, { sha256: hashOf(way.value) }),
    );
    if (!row) throw way.case === 'link' ? unknownKey(KeyKind.LINK) : spentInvitation();
    const { tenantId, id, userId } = row;
    const command =
      way.case === 'link'
        ? redeemLink(id, minted)
        : inSequence(team, join(id, person, minted.nowMs), keyFor(id, kind, minted));
    return { tenantId, userId: userId ?? id, command };
  }

  private async membership(
    { subject }: Person,
    wanted: string | undefined,
  ): Promise<{ tenantId: string; id: string }> {
    const rows = await this.store.acrossTenants(({ manager }) =>
      manager.find(memberRows, { where: { subject }, order: { createdAt: 'DESC' } }),
    );
    const row = rows.find(({ tenantId }) => !wanted || tenantId === wanted);
    if (row) return row;
    const message = 'You are not a member here. Ask an owner of your team for an invitation.';
    throw new Refusal('forbidden', 'not_a_member', message);
  }
}

/** A browser's role follows its member's, also upwards. */
function keyFor(userId: string, kind: KeyKind, minted: Minted): TeamCommand {
  return (state) => {
    const { role } = memberOf(state, userId);
    const own =
      kind === KeyKind.BROWSER
        ? { name: 'Browser', role: Role.OWNER }
        : { name: 'First key', role };
    return grantKey({ ...own, kind, userId }, minted)(state);
  };
}

function actorOf({ id, name }: Pick<Member, 'id' | 'name'>): Actor {
  return create(ActorSchema, { kind: ActorKind.USER, name, userId: id });
}
