import { STATUS_CODES } from 'node:http';
import { HttpException } from '@nestjs/common';
import { LIMITS, Refusal, type RefusalKind } from '@sessionboxer/contracts';
import { isDatabaseOutage } from '@sessionboxer/event-store';
import { z } from 'zod';
import { InvalidInput } from '../input/invalid-input.js';
import { BODY_LIMIT_BYTES, MESSAGE_LIMIT_BYTES } from '../input/json-body.js';

export const PROBLEM_MEDIA_TYPE = 'application/problem+json';

export const problemView = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.uint32(),
    code: z.string().describe('Stable. Branch on this.'),
    detail: z.string().describe('The cause, and what to do.'),
    errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  })
  .meta({ id: 'Problem' });

export type Problem = z.output<typeof problemView>;

export class TooManyRequests extends Error {
  constructor(
    limit: string,
    readonly retryAfterSeconds: number,
  ) {
    super(
      `This tenant ${limit}. Wait ${retryAfterSeconds} s, and use "Prefer: wait" or a stream rather than poll.`,
    );
  }
}

const STATUSES: Readonly<Record<RefusalKind, number>> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  unavailable: 503,
};

const fastifyRefusal = z.object({
  name: z.literal('FastifyError'),
  statusCode: z.number().max(499),
  message: z.string(),
});

/** Of an error that nobody expected, the client learns nothing. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return problemOfRefusal(error);
  if (error instanceof TooManyRequests) return problem(429, 'too_many_requests', error.message);
  if (error instanceof HttpException && error.getStatus() < 500) {
    return protocolProblem(error.getStatus(), error.message);
  }
  const refused = fastifyRefusal.safeParse(error).data;
  if (refused) return protocolProblem(refused.statusCode, refused.message);
  if (isDatabaseOutage(error)) {
    return problem(503, 'service_unavailable', 'The database is not answering. Try again shortly.');
  }
  return problem(500, 'internal_error', "The server failed. The operator's log has the cause.");
}

/** For a request that the HTTP server turned away before any route saw it. */
export function protocolProblem(status: number, cause: string): Problem {
  switch (status) {
    case 404:
      return problem(status, 'route_not_found', `${cause}. See /openapi.json.`);
    case 408:
      return problem(status, 'request_timeout', 'The request came too slowly. Send it again.');
    case 413:
      return problem(
        status,
        'body_too_large',
        `Send a body of at most ${BODY_LIMIT_BYTES} bytes, or ${MESSAGE_LIMIT_BYTES} with attachments, or an archive of ${LIMITS.uploadBytes}.`,
      );
    case 415:
      return problem(
        status,
        'unsupported_media_type',
        'Send the body as JSON, with "Content-Type: application/json". An archive for the workspace is "application/gzip".',
      );
    case 431:
      return problem(status, 'headers_too_large', 'Send a shorter URL and fewer headers.');
    default:
      return problem(status, 'malformed_request', `The request cannot be read (${cause}).`);
  }
}

function problemOfRefusal(refusal: Refusal): Problem {
  const { kind, code, message, field } = refusal;
  const document = problem(STATUSES[kind], code, message);
  if (refusal instanceof InvalidInput) return { ...document, errors: [...refusal.errors] };
  if (field === undefined) return document;
  const prefix = `${field}: `;
  const bare = message.startsWith(prefix) ? message.slice(prefix.length) : message;
  return { ...document, detail: prefix + bare, errors: [{ field, message: bare }] };
}

// With the type "about:blank", RFC 9457 wants the status's own phrase as the title.
function problem(status: number, code: string, detail: string): Problem {
  return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, code, detail };
}
