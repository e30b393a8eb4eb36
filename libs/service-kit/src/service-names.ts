/** The services that answer other services' calls. */
export const INNER_SERVICE_NAMES = [
  'tenants',
  'sessions',
  'snapshots',
  'agents-runtime',
  'mcp-gateway',
  'policy',
  'automations',
] as const;

export const SERVICE_NAMES = [...INNER_SERVICE_NAMES, 'api'] as const;

export type InnerServiceName = (typeof INNER_SERVICE_NAMES)[number];
export type ServiceName = (typeof SERVICE_NAMES)[number];
