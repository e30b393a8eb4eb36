import { z } from 'zod';

const answer = z.object({
  statusCode: z.number(),
  json: z.object({ message: z.string() }).optional().catch(undefined),
});

/** The HTTP status with which the engine refused. There is none if it did not answer. */
export function statusOf(error: unknown): number | undefined {
  return answer.safeParse(error).data?.statusCode;
}

const brokenSocket = z.object({ code: z.enum(['ECONNRESET', 'ECONNREFUSED', 'EPIPE']) });

/** The connection broke, so the call may or may not have had its effect. */
export function isUnanswered(error: unknown): boolean {
  return brokenSocket.safeParse(error).success;
}

/** An engine that is stopping still answers for a moment, after it has closed its database. */
export function isFromStoppingEngine(error: unknown): boolean {
  return statusOf(error) !== undefined && reasonOf(error).includes('database not open');
}

/** The engine's own words, without dockerode's preamble. */
export function reasonOf(error: unknown): string {
  // A name with several addresses fails with one error for each.
  if (error instanceof AggregateError && !error.message) return reasonOf(error.errors[0]);
  const message = error instanceof Error ? error.message : String(error);
  return (answer.safeParse(error).data?.json?.message ?? message).trim();
}

/** For a `catch`: those statuses mean that there is nothing to do. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  };
}

export const NOT_MODIFIED = 304;
export const FORBIDDEN = 403;
export const NOT_FOUND = 404;
export const CONFLICT = 409;
