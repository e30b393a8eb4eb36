import { commonConfig, listOf, masterKey, secret } from '@sessionboxer/service-kit';
import type { z } from 'zod';

export const tenantsConfig = commonConfig.extend({
  SESSIONBOXER_MASTER_KEY: masterKey,
  SESSIONBOXER_EARLIER_MASTER_KEYS: listOf(masterKey),
  SESSIONBOXER_ADMIN_KEY: secret,
});

export type TenantsConfig = z.output<typeof tenantsConfig>;
