import { type Projection, TENANT_COLUMN } from '@sessionboxer/event-store';
import { EntitySchema } from 'typeorm';
import { type Tenant, tenant, type TenantSchema } from '../tenant.js';

interface ApiKeyRow {
  sha256: Buffer;
  tenantId: string;
  name: string;
  userId: string;
}

export const apiKeys = new EntitySchema<ApiKeyRow>({
  name: 'api_keys',
  columns: {
    sha256: { type: 'bytea', primary: true },
    tenantId: TENANT_COLUMN,
    name: { type: 'text' },
    userId: { type: 'uuid', name: 'user_id' },
  },
});

export const apiKeysProjection: Projection<Tenant, TenantSchema> = {
  aggregate: tenant,
  tables: [apiKeys],
  async apply(manager, { tenantId, events }) {
    for (const { event } of events) {
      if (event.$typeName !== 'tenants.v1.ApiKeyIssued') continue;
      const { sha256, name, userId } = event;
      await manager.insert(apiKeys, { sha256: Buffer.from(sha256), tenantId, name, userId });
    }
  },
};
