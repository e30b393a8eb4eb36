import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type Credential,
  CredentialSchema,
  CredentialService,
  type Named,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { tenant } from '../tenant.js';
import { Vault } from '../vault.js';
import {
  checkedCredential,
  noSuchCredential,
  removeCredential,
  setCredential,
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
      await tx.execute(tenant, tx.tenantId, setCredential(credential.name));
      await this.vault.put(tx, CredentialSchema, credential.name, credential);
    });
    return {};
  }

  async removeCredential({ name }: Named, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), async (tx) => {
      await tx.execute(tenant, tx.tenantId, removeCredential(name));
      await this.vault.remove(tx, CredentialSchema, name);
    });
    return {};
  }

  async openCredential({ name }: Named, context: HandlerContext): Promise<Credential> {
    const credential = await this.store.transact(callerOf(context), (tx) =>
      this.vault.get(tx, CredentialSchema, name),
    );
    if (!credential) throw noSuchCredential(name);
    return credential;
  }
}
