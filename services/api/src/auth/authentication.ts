import { createParamDecorator } from '@nestjs/common';
import { type Caller, newCaller, present, Refusal } from '@sessionboxer/contracts';
import { onBehalfOf, type Services } from '@sessionboxer/service-kit';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { accessTo, bearerKeyIn, checkAccess } from './access.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Unset on a route that needs no key. */
    caller?: Caller;
  }
}

/** A hook and not a Nest guard, which would run only after a stranger's body had been parsed. */
export function requireKeys(server: FastifyInstance, { tenants }: Services): void {
  server.decorateRequest('caller');
  server.addHook('onRequest', async (request) => {
    const route = request.routeOptions.url;
    if (route === undefined) throw noSuchRoute(request);
    const access = accessTo(route);
    if (access === 'anyone') return;

    const apiKey = bearerKeyIn(request.headers.authorization);
    const identity = await tenants.authenticate({ apiKey }, onBehalfOf(newCaller('')));
    checkAccess(access, identity);
    request.caller = newCaller(identity.tenantId ?? '', present(identity.actor, 'actor'));
  });
}

/** Gives a handler the `Caller` whose key came with the request. */
export const Authenticated = createParamDecorator((_data: unknown, context): Caller =>
  present(context.switchToHttp().getRequest<FastifyRequest>().caller, 'caller'),
);

function noSuchRoute({ method, url }: FastifyRequest): Refusal {
  const message = `There is no route ${method} ${url.replace(/\?.*/, '')}. See /openapi.json.`;
  return new Refusal('not_found', 'route_not_found', message);
}
