import { randomBytes } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type Caller,
  type Named,
  SecretService,
  type SecretValues,
  SecretValuesSchema,
  type SigningSecret,
  SigningSecretSchema,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, learnSecrets, maskRequests, RpcServer } from '@sessionboxer/service-kit';
import { Vault } from '../vault.js';

@Controller()
export class SecretsController implements ServiceImpl<typeof SecretService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly vault: Vault,
  ) {
    rpc.serve(SecretService, this);
    rpc.intercept(
      maskRequests(['instructions'], async (caller) =>
        learnSecrets(caller.tenantId, await this.valuesOf(caller)),
      ),
    );
  }

  openSecretValues(_request: unknown, context: HandlerContext): Promise<SecretValues> {
    return this.valuesOf(callerOf(context));
  }

  async forgetRetiredSecrets(_request: unknown, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), (tx) => this.vault.forgetRetired(tx));
    return {};
  }

  openSigningSecret({ name }: Named, context: HandlerContext): Promise<SigningSecret> {
    return this.store.transact(callerOf(context), async (tx) => {
      await tx.sql.lock(`${tx.tenantId}/${name}`);
      const kept = await this.vault.get(tx, SigningSecretSchema, name);
      if (kept) return kept;
      const made = create(SigningSecretSchema, { key: randomBytes(32) });
      await this.vault.put(tx, SigningSecretSchema, name, made);
      return made;
    });
  }

  async removeSigningSecret({ name }: Named, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), (tx) =>
      this.vault.remove(tx, SigningSecretSchema, name),
    );
    return {};
  }

  private valuesOf(caller: Caller): Promise<SecretValues> {
    return this.store.transact(caller, async (tx) => {
      const [vaultStamp, values] = await Promise.all([
        this.vault.stamp(tx),
        this.vault.secretValues(tx),
      ]);
      return create(SecretValuesSchema, { values, vaultStamp });
    });
  }
}
