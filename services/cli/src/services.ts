import type { ServiceDefinition, ServiceName } from '@sessionboxer/service-kit';

const PACKAGES: Record<ServiceName, () => Promise<{ service: ServiceDefinition }>> = {
  tenants: () => import('@sessionboxer/tenants'),
  sessions: () => import('@sessionboxer/sessions'),
  snapshots: () => import('@sessionboxer/snapshots'),
  'agents-runtime': () => import('@sessionboxer/agents-runtime'),
  'mcp-gateway': () => import('@sessionboxer/mcp-gateway'),
  policy: () => import('@sessionboxer/policy'),
  automations: () => import('@sessionboxer/automations'),
  api: () => import('@sessionboxer/api'),
};

export async function loadService(name: ServiceName): Promise<ServiceDefinition> {
  return (await PACKAGES[name]()).service;
}
