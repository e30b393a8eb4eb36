import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type Credential,
  type CredentialRef,
  type CredentialRefs,
  CredentialRefsSchema,
  CredentialSchema,
  CredentialService,
} from '@sessionboxer/contracts';
import { EventStore, inSequence } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { tenant } from '../tenant.js';
import { Vault } from '../vault.js';
import {
  checkedCredential,
  checkOwn,
  noSuchCredential,
  removeCredential,
  setCredential,
  setFor,
  slotOf,
} from './credentials.js';

@Controller()
export class CredentialsController implements ServiceImpl<typeof CredentialService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly vault: Vault,
  ) {
    rpc.serve(CredentialService, this);
  }

  async setCredential(request: Credential, context: HandlerContext): Promise<object> {
    const credential = checkedCredential(request);
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(
        tenant,
        tx.tenantId,
        inSequence(tenant, checkOwn(credential), setCredential(slotOf(credential))),
      );
      await this.vault.put(tx, CredentialSchema, slotOf(credential), credential);
    });
    return {};
  }

  async removeCredential(ref: CredentialRef, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(tenant, tx.tenantId, removeCredential(slotOf(ref)));
      await this.vault.remove(tx, CredentialSchema, slotOf(ref));
    });
    return {};
  }

  async listCredentials(_request: object, context: HandlerContext): Promise<CredentialRefs> {
    const caller = callerOf(context);
    const { credentials } = await this.store.transact(caller, (tx) => tx.load(tenant, tx.tenantId));
    return create(CredentialRefsSchema, { credentials: setFor(credentials, caller.actor?.userId) });
  }

  async openCredential(
    { name, userId }: CredentialRef,
    context: HandlerContext,
  ): Promise<Credential> {
    const credential = await this.store.transact(
      callerOf(context),
      async (tx) =>
        (userId && (await this.vault.get(tx, CredentialSchema, slotOf({ name, userId })))) ||
        this.vault.get(tx, CredentialSchema, name),
    );
    if (!credential) throw noSuchCredential(name);
    return credential;
  }
}
