import { UseInterceptors } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { checked } from './invalid-input.js';

const nothing = z.strictObject({});

/** For a command without fields. A client that sends one expects something that will not happen. */
export function NoBody(): MethodDecorator {
  return UseInterceptors({
    intercept(context, next) {
      checked(nothing, context.switchToHttp().getRequest<FastifyRequest>().body, 'body');
      return next.handle();
    },
  });
}
