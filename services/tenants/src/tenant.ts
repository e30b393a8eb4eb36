import type { MessageShape } from '@bufbuild/protobuf';
import {
  AgentRegisteredSchema,
  AgentRemovedSchema,
  CredentialRemovedSchema,
  CredentialSetSchema,
  type Settings,
  SettingsChangedSchema,
  TenantCreatedSchema,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';

const EVENTS = [
  TenantCreatedSchema,
  SettingsChangedSchema,
  CredentialSetSchema,
  CredentialRemovedSchema,
  AgentRegisteredSchema,
  AgentRemovedSchema,
];

export type TenantSchema = (typeof EVENTS)[number];
export type TenantCommand = Decide<Tenant, MessageShape<TenantSchema>>;

export interface Tenant {
  /** Unset until the tenant exists. */
  readonly settings?: Settings;
  /** The names alone. What they stand for is in the vault. */
  readonly credentials: readonly string[];
  readonly agents: readonly string[];
}

export const tenant: Aggregate<Tenant, TenantSchema> = {
  kind: 'tenant',
  revision: 1,
  events: EVENTS,
  initial: { credentials: [], agents: [] },
  evolve(state, event) {
    switch (event.$typeName) {
      case 'tenants.v1.TenantCreated':
        return { ...tenant.initial, settings: event.settings };
      case 'tenants.v1.SettingsChanged':
        return { ...state, settings: event.settings };
      case 'tenants.v1.CredentialSet':
        return { ...state, credentials: [...without(state.credentials, event.name), event.name] };
      case 'tenants.v1.CredentialRemoved':
        return { ...state, credentials: without(state.credentials, event.name) };
      case 'tenants.v1.AgentRegistered':
        return { ...state, agents: [...without(state.agents, event.name), event.name] };
      case 'tenants.v1.AgentRemoved':
        return { ...state, agents: without(state.agents, event.name) };
    }
  },
};

function without(names: readonly string[], name: string): string[] {
  return names.filter((other) => other !== name);
}
