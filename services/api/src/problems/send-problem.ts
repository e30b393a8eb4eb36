import type { Socket } from 'node:net';
import type { ConnectionError, FastifyReply } from 'fastify';
import { type Problem, PROBLEM_MEDIA_TYPE, protocolProblem } from './problem.js';

const RETRY_AFTER_SECONDS = 1;

const CLIENT_ERROR_STATUSES: ReadonlyMap<string, number> = new Map([
  ['ERR_HTTP_REQUEST_TIMEOUT', 408],
  ['HPE_HEADER_OVERFLOW', 431],
]);

export function sendProblem(reply: FastifyReply, problem: Problem): void {
  if (problem.status === 401) reply.header('www-authenticate', 'Bearer');
  if (problem.status === 503) reply.header('retry-after', RETRY_AFTER_SECONDS);
  // As bytes, or Fastify would add a charset, which this media type does not have.
  reply
    .code(problem.status)
    .type(PROBLEM_MEDIA_TYPE)
    .send(Buffer.from(JSON.stringify(problem)));
}

/** For bytes that never became a request, so that there is only the socket to answer on. */
export function answerClientError({ code, message }: ConnectionError, socket: Socket): void {
  if (socket.writable) {
    const problem = protocolProblem(CLIENT_ERROR_STATUSES.get(code) ?? 400, message);
    const body = JSON.stringify(problem);
    const head = [
      `HTTP/1.1 ${problem.status} ${problem.title}`,
      `Content-Type: ${PROBLEM_MEDIA_TYPE}`,
      `Content-Length: ${Buffer.byteLength(body)}`,
      'Connection: close',
    ];
    socket.write([...head, '', body].join('\r\n'));
  }
  socket.destroy();
}
