import { createParamDecorator, Injectable } from '@nestjs/common';
import { type Caller, KeyKind, newCaller, present, Refusal } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { isUpgradable } from '../sockets/upgrades.js';
import { keyInProtocols } from '../sockets/web-sockets.js';
import { AccessWatches } from './access-watches.js';
import { accessTo, bearerKeyIn, checkAccess } from './access.js';
import { Cookie } from './cookies.js';
import { RequestRates } from './request-rates.js';
import { Site } from './site.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Unset on a route that needs no key. */
    caller?: Caller;
    vaultStamp?: string;
  }

  interface FastifyContextConfig {
    wantsVaultStamp?: boolean;
  }
}

/** An orchestrator calls these by any name. */
const PROBES = ['/healthz', '/readyz'];

/** A hook and not a Nest guard, which would run only after a stranger's body had been parsed. */
@Injectable()
export class Authentication {
  readonly cookie: Cookie;

  constructor(
    private readonly services: Services,
    private readonly site: Site,
    private readonly rates: RequestRates,
    private readonly watches: AccessWatches,
  ) {
    this.cookie = new Cookie(site, 'sessionboxer');
  }

  guard(server: FastifyInstance): void {
    server.decorateRequest('caller').decorateRequest('vaultStamp');
    server.addHook('onRequest', (request, reply) => this.admit(request, reply));
  }

  private async admit(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const route = request.routeOptions.url;
    if (route === undefined) throw noSuchRoute(request);
    if (!PROBES.includes(route)) this.site.checkHost(request.headers.host);
    const access = accessTo(request.method, route);
    if (access === 'anyone') return;

    const { correlationId } = request.activity;
    const identity = await this.services.access.authenticate(
      { ...this.keyIn(request), wantsVaultStamp: request.routeOptions.config.wantsVaultStamp },
      onBehalfOf({ ...newCaller(''), correlationId }),
    );
    const { tenantId = '', actor, role, keyId, requestsPerMinute } = identity;
    const caller = { ...newCaller(tenantId, present(actor, 'actor')), correlationId, role, keyId };
    if (tenantId) {
      this.watches.cover(caller, reply);
      await this.rates.admit(caller, reply, requestsPerMinute);
    }
    checkAccess(access, identity);
    request.caller = caller;
    request.vaultStamp = identity.vaultStamp;
  }

  private keyIn(request: FastifyRequest): { secret: string; kind: KeyKind } {
    const { method, headers } = request;
    const offered = isUpgradable(request.raw) ? keyInProtocols(headers) : undefined;
    if (offered) return { secret: offered, kind: KeyKind.API };
    const secret = headers.authorization === undefined && this.cookie.in(request);
    if (!secret) return { secret: bearerKeyIn(headers.authorization), kind: KeyKind.API };
    this.site.checkOrigin(method, headers);
    return { secret, kind: KeyKind.BROWSER };
  }
}

/** Gives a handler the `Caller` whose key came with the request. */
export const Authenticated = createParamDecorator((_data: unknown, context): Caller =>
  present(context.switchToHttp().getRequest<FastifyRequest>().caller, 'caller'),
);

/** The stamp that the tenant's vault had when the request came, if the route's config wants it. */
export const VaultStamp = createParamDecorator(
  (_data: unknown, context): string | undefined =>
    context.switchToHttp().getRequest<FastifyRequest>().vaultStamp,
);

export function noSuchRoute({ method, url }: FastifyRequest): Refusal {
  const message = `There is no route ${method} ${url.replace(/\?.*/, '')}. See /openapi.json.`;
  return new Refusal('not_found', 'route_not_found', message);
}
