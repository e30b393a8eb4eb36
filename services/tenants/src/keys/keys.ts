import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { ApiKeyIssuedSchema, TenantCreatedSchema } from '@sessionboxer/contracts';
import { DEFAULT_SETTINGS } from '../settings/settings.js';
import type { TenantCommand } from '../tenant.js';

export function newApiKey(): string {
  return `sbx_${randomBytes(32).toString('base64url')}`;
}

/** A fast hash is enough: a key is 256 random bits, which no one can guess from it. */
export function hashOf(apiKey: string): Buffer {
  return createHash('sha256').update(apiKey).digest();
}

export function createTenant(name: string): TenantCommand {
  return ({ settings }) =>
    settings ? [] : [create(TenantCreatedSchema, { name, settings: DEFAULT_SETTINGS })];
}

export function issueOwnerKey(apiKey: string, userId: string): TenantCommand {
  const key = { keyId: randomUUID(), name: 'Owner', userId, sha256: hashOf(apiKey) };
  return () => [create(ApiKeyIssuedSchema, key)];
}
