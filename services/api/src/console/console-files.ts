import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { noSuchRoute } from '../auth/authentication.js';

/** Nothing from another host, and no script or style but our own files. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

const NO_PAGE = /^\/(v1|auth|graphql|assets)(\/|\?|$)/;

function pagePath(): string {
  return createRequire(import.meta.url).resolve('@sessionboxer/console/index.html');
}

export function wantsPage({ headers }: FastifyRequest): boolean {
  return headers.accept?.includes('text/html') ?? false;
}

/** The console has one page, which shows what its address asks for. */
export async function sendConsole(reply: FastifyReply): Promise<void> {
  await reply
    .header('content-security-policy', POLICY)
    .type('text/html; charset=utf-8')
    .send(await readFile(pagePath()));
}

export function serveConsole(server: FastifyInstance): void {
  // Awaiting it would close the routes so far before Nest has given them its error handler.
  void server.register(fastifyStatic, {
    root: join(dirname(pagePath()), 'assets'),
    prefix: '/assets/',
    decorateReply: false,
    // A file's name has the hash of its content.
    immutable: true,
    maxAge: '1y',
  });
  server.get('/*', (request, reply) => {
    if (request.url !== '/' && (NO_PAGE.test(request.url) || !wantsPage(request)))
      throw noSuchRoute(request);
    return sendConsole(reply);
  });
}
