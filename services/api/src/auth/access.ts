import { type Identity, Refusal } from '@sessionboxer/contracts';

export type Access = 'anyone' | 'tenant' | 'operator';

const OPEN_ROUTES: ReadonlySet<string> = new Set(['/healthz', '/readyz', '/openapi.json']);

/** Takes a route's pattern and never a request's URL, which has many spellings. */
export function accessTo(route: string): Access {
  if (OPEN_ROUTES.has(route)) return 'anyone';
  return route.startsWith('/v1/admin/') ? 'operator' : 'tenant';
}

export function bearerKeyIn(authorization: string | undefined): string {
  const key = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
  if (key !== undefined) return key;
  const message = 'Send your API key in the header "Authorization: Bearer <key>".';
  throw new Refusal('unauthenticated', 'missing_key', message);
}

export function checkAccess(access: Access, { tenantId }: Identity): void {
  if (access === 'operator' && tenantId !== undefined) {
    const message = "This route is the operator's. Use the operator's key (adminKey).";
    throw new Refusal('forbidden', 'operator_key_required', message);
  }
  if (access === 'tenant' && tenantId === undefined) {
    const message = "The operator's key opens only /v1/admin. Use a tenant's key (apiKey).";
    throw new Refusal('forbidden', 'tenant_key_required', message);
  }
}
