import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Site } from './site.js';

/** One that no script can read. Over HTTPS, its prefix keeps a sibling domain from planting one. */
export class Cookie {
  private readonly name: string;

  constructor(
    private readonly site: Site,
    name: 'sessionboxer' | 'sessionboxer-sign-in',
  ) {
    this.name = site.isSecure ? `__Host-${name}` : name;
  }

  in({ headers }: FastifyRequest): string | undefined {
    return parseCookie(headers.cookie ?? '')[this.name];
  }

  set(reply: FastifyReply, value: string, expires: Date): void {
    const { name, site } = this;
    const safe = { httpOnly: true, sameSite: 'lax', secure: site.isSecure, path: '/' } as const;
    reply.header('set-cookie', stringifySetCookie({ name, value, expires, ...safe }));
  }

  clear(reply: FastifyReply): void {
    this.set(reply, '', new Date(0));
  }
}
