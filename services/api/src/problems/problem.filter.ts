import { type ArgumentsHost, Catch, type ExceptionFilter, Inject } from '@nestjs/common';
import { type Logger, LOGGER } from '@sessionboxer/service-kit';
import type { FastifyReply } from 'fastify';
import { problemOf, TooManyRequests } from './problem.js';
import { sendProblem } from './send-problem.js';

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(@Inject(LOGGER) private readonly logger: Logger) {}

  catch(err: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const problem = problemOf(err);
    if (problem.status === 500) {
      const { method, routeOptions, caller } = reply.request;
      const correlationId = caller?.correlationId;
      this.logger.error(
        { err, method, route: routeOptions.url, correlationId },
        'A request failed',
      );
    }
    if (err instanceof TooManyRequests) reply.header('retry-after', err.retryAfterSeconds);
    if (reply.raw.headersSent) reply.raw.destroy();
    else sendProblem(reply, problem);
  }
}
