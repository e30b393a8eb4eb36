import { createParamDecorator, Injectable } from '@nestjs/common';
import {
  type Caller,
  isFinalRefusal,
  KeyKind,
  newCaller,
  present,
  Refusal,
} from '@sessionboxer/contracts';
import { Wakeup } from '@sessionboxer/event-store';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { accessTo, bearerKeyIn, checkAccess } from './access.js';
import { Cookie } from './cookies.js';
import { RequestRates } from './request-rates.js';
import { Site } from './site.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Unset on a route that needs no key. */
    caller?: Caller;
  }
}

/** Most requests have ended by then, and cost no watch. */
const WATCH_AFTER_MS = 1_000;
/** A key's expiry is no event, so it is noticed when a watch is renewed. */
const WATCH_MS = 15_000;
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
  ) {
    this.cookie = new Cookie(site, 'sessionboxer');
  }

  guard(server: FastifyInstance): void {
    server.decorateRequest('caller');
    server.addHook('onRequest', (request, reply) => this.admit(request, reply));
  }

  private async admit(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const route = request.routeOptions.url;
    if (route === undefined) throw noSuchRoute(request);
    if (!PROBES.includes(route)) this.site.checkHost(request.headers.host);
    const access = accessTo(request.method, route);
    if (access === 'anyone') return;

    const identity = await this.services.access.authenticate(
      this.keyIn(request),
      onBehalfOf(newCaller('')),
    );
    const { tenantId = '', actor, role, keyId, requestsPerMinute } = identity;
    const caller = { ...newCaller(tenantId, present(actor, 'actor')), role, keyId };
    if (requestsPerMinute !== undefined) await this.rates.admit(caller, requestsPerMinute);
    checkAccess(access, identity);
    request.caller = caller;
    if (tenantId) void this.cutOffOnLoss(caller, reply);
  }

  private keyIn(request: FastifyRequest): { secret: string; kind: KeyKind } {
    const { method, headers } = request;
    const secret = headers.authorization === undefined && this.cookie.in(request);
    if (!secret) return { secret: bearerKeyIn(headers.authorization), kind: KeyKind.API };
    this.site.checkOrigin(method, headers);
    return { secret, kind: KeyKind.BROWSER };
  }

  /** A stream, a wait or a download ends with the right to it. An outage ends none. */
  private async cutOffOnLoss(caller: Caller, { request, raw }: FastifyReply): Promise<void> {
    const signal = request.interrupted;
    const isOpenAfter = async (ms: number): Promise<boolean> => {
      await new Wakeup().wait(ms, signal);
      return !signal.aborted && !raw.writableEnded;
    };
    for (let pauseMs = WATCH_AFTER_MS; await isOpenAfter(pauseMs);) {
      try {
        const waitMs = WATCH_MS;
        await this.services.access.watchAccess({ waitMs }, onBehalfOf(caller, { signal, waitMs }));
        pauseMs = 0;
      } catch (error) {
        if (isFinalRefusal(error)) return void raw.destroy();
        pauseMs = WATCH_AFTER_MS;
      }
    }
  }
}

/** Gives a handler the `Caller` whose key came with the request. */
export const Authenticated = createParamDecorator((_data: unknown, context): Caller =>
  present(context.switchToHttp().getRequest<FastifyRequest>().caller, 'caller'),
);

function noSuchRoute({ method, url }: FastifyRequest): Refusal {
  const message = `There is no route ${method} ${url.replace(/\?.*/, '')}. See /openapi.json.`;
  return new Refusal('not_found', 'route_not_found', message);
}
