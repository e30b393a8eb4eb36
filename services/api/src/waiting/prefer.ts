import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import { LIMITS, present } from '@sessionboxer/contracts';
import type { FastifyReply } from 'fastify';
import type { Patience } from './settle.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Its route waits for slow work, so the time that it takes says nothing of its cost. */
    isWaiting?: boolean;
  }
}

const WAIT = /(?:^|,)\s*wait\s*=\s*("?)(\d+)\1\s*(?:$|[,;])/i;

/** RFC 7240: the first `wait` counts, and a preference that is not understood is ignored. */
export function preferredWaitSeconds(prefer: string | string[] = []): number | undefined {
  const digits = WAIT.exec([prefer].flat().join())?.[2];
  return digits === undefined ? undefined : Math.min(Number(digits), LIMITS.waitSeconds);
}

/** Gives a handler the `Patience` that the request's `Prefer: wait` asks for. */
export const PreferredWait = createParamDecorator(applyPreference, [documentPreference]);

function applyPreference(_data: unknown, context: ExecutionContext): Patience {
  const reply = context.switchToHttp().getResponse<FastifyReply>();
  const seconds = preferredWaitSeconds(reply.request.headers.prefer);
  if (seconds !== undefined) reply.header('preference-applied', `wait=${seconds}`);
  reply.request.isWaiting = Boolean(seconds);
  return { waitMs: (seconds ?? 0) * 1_000, signal: reply.request.interrupted };
}

function documentPreference(controller: object, key: string | symbol | undefined): void {
  const method = present(key, 'method');
  ApiHeader({
    name: 'Prefer',
    required: false,
    description: `\`wait=N\` answers once the work has settled, or after N seconds (at most ${LIMITS.waitSeconds}).`,
  })(controller, method, present(Object.getOwnPropertyDescriptor(controller, method), 'method'));
}
