import { timingSafeEqual } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller, Inject } from '@nestjs/common';
import {
  ActorKind,
  type AuthenticateRequest,
  callerOfStep,
  checkedTitle,
  type CreatedTenant,
  CreatedTenantSchema,
  type CreateTenantRequest,
  type Identity,
  IdentitySchema,
  Refusal,
  TenantService,
} from '@sessionboxer/contracts';
import { EventStore, inSequence } from '@sessionboxer/event-store';
import { callerOf, CONFIG, RpcServer } from '@sessionboxer/service-kit';
import type { TenantsConfig } from '../config.js';
import { tenant } from '../tenant.js';
import { apiKeys } from './api-keys.projection.js';
import { createTenant, hashOf, issueOwnerKey, newApiKey } from './keys.js';

@Controller()
export class KeysController implements ServiceImpl<typeof TenantService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    @Inject(CONFIG) private readonly config: TenantsConfig,
  ) {
    rpc.serve(TenantService, this);
  }

  async createTenant(
    request: CreateTenantRequest,
    context: HandlerContext,
  ): Promise<CreatedTenant> {
    const caller = callerOf(context);
    const [id, name, apiKey] = [caller.requestId, checkedTitle(request.name, 'name'), newApiKey()];
    const ownerId = callerOfStep(caller, 'owner').requestId;
    await this.store.transact({ ...caller, tenantId: id }, (tx) =>
      tx.execute(
        tenant,
        id,
        inSequence(tenant, createTenant(name), issueOwnerKey(apiKey, ownerId)),
      ),
    );
    return create(CreatedTenantSchema, { id, name, apiKey });
  }

  async authenticate({ apiKey }: AuthenticateRequest): Promise<Identity> {
    const sha256 = hashOf(apiKey);
    if (timingSafeEqual(sha256, hashOf(this.config.SESSIONBOXER_ADMIN_KEY))) {
      return create(IdentitySchema, { actor: { kind: ActorKind.USER, name: 'Operator' } });
    }
    const key = await this.store.acrossTenants((sql) => sql.manager.findOneBy(apiKeys, { sha256 }));
    if (!key) {
      const message = 'This API key is not known. Check that it was copied whole.';
      throw new Refusal('unauthenticated', 'invalid_key', message);
    }
    const { tenantId, name, userId } = key;
    return create(IdentitySchema, { tenantId, actor: { kind: ActorKind.USER, name, userId } });
  }
}
