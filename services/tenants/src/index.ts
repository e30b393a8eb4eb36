import { Module } from '@nestjs/common';
import { SettingsChangedSchema } from '@sessionboxer/contracts';
import type { ServiceDefinition } from '@sessionboxer/service-kit';
import { Tenants1798156801000 } from './1798156801000-tenants.js';
import { AgentSetupController } from './agent-setup/agent-setup.controller.js';
import { AgentsController } from './agents/agents.controller.js';
import { tenantsConfig } from './config.js';
import { CredentialsController } from './credentials/credentials.controller.js';
import { apiKeysProjection } from './keys/api-keys.projection.js';
import { KeysController } from './keys/keys.controller.js';
import { Keyring } from './master-key/keyring.js';
import { MasterKeyController } from './master-key/master-key.controller.js';
import { SecretsController } from './secrets/secrets.controller.js';
import { SettingsController } from './settings/settings.controller.js';
import { sealedValues, Vault } from './vault.js';

@Module({
  controllers: [
    KeysController,
    SettingsController,
    CredentialsController,
    AgentsController,
    AgentSetupController,
    SecretsController,
    MasterKeyController,
  ],
  providers: [Keyring, Vault],
})
class TenantsModule {}

export const service: ServiceDefinition = {
  name: 'tenants',
  config: tenantsConfig,
  storage: {
    migrations: [Tenants1798156801000],
    projections: [apiKeysProjection],
    tables: [sealedValues],
    published: [SettingsChangedSchema],
  },
  consumes: [],
  modules: [TenantsModule],
};
