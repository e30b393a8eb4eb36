import { PayloadTooLargeException, UnsupportedMediaTypeException } from '@nestjs/common';
import { LIMITS, messageOf, Refusal } from '@sessionboxer/contracts';
import type { FastifyInstance, FastifyRequest } from 'fastify';

const BYTES_PER_ESCAPE = String.raw`\u0000`.length;
const OTHER_FIELDS_BYTES = 300_000;

/** Fits the longest message, even if the client escapes every character of it. */
export const BODY_LIMIT_BYTES = LIMITS.messageLength * BYTES_PER_ESCAPE + OTHER_FIELDS_BYTES;

/** With its attachments, in base64. */
export const MESSAGE_LIMIT_BYTES = BODY_LIMIT_BYTES + Math.ceil(LIMITS.attachmentBytes / 3) * 4;

/** The one body that is no JSON. Its route reads it as a stream. */
export const ARCHIVE_TYPE = 'application/gzip';
const ARCHIVE_ROUTE = '/v1/sessions/:id/workspace';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** No body counts as `{}`, whatever content type the client's library has added. */
export function acceptOnlyJson(server: FastifyInstance): void {
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (request: FastifyRequest, body: Buffer) =>
    Promise.try(parseBody, request.mediaType, body),
  );
  server.addContentTypeParser(ARCHIVE_TYPE, (request, _body, done) =>
    done(request.routeOptions.url === ARCHIVE_ROUTE ? null : new UnsupportedMediaTypeException()),
  );
  server.addHook('onRoute', (route) => {
    if (route.url === '/v1/sessions/:id/messages') route.bodyLimit = MESSAGE_LIMIT_BYTES;
  });
  server.addHook('preValidation', (request, _reply, done) => {
    if (request.body === undefined) request.body = {};
    done();
  });
}

export function parseBody(mediaType: string | undefined, body: Uint8Array): unknown {
  if (body.length === 0) return undefined;
  if (body.length > BODY_LIMIT_BYTES && !Buffer.from(body).includes('"attachments"'))
    throw new PayloadTooLargeException();
  if (mediaType !== 'application/json') throw new UnsupportedMediaTypeException();
  try {
    return JSON.parse(utf8.decode(body));
  } catch (error) {
    // The parser quotes the text around the fault, which may be a token.
    const place = /line \d+ column \d+/.exec(messageOf(error))?.[0];
    const message = `send valid JSON in UTF-8.${place ? ` The fault is at ${place}.` : ''}`;
    throw new Refusal('invalid', 'invalid_json', message, 'body');
  }
}
