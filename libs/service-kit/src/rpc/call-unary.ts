import { type ClientHttp2Stream, constants, type IncomingHttpHeaders } from 'node:http2';
import {
  create,
  type DescMessage,
  type DescMethodUnary,
  fromBinary,
  type MessageInitShape,
  toBinary,
} from '@bufbuild/protobuf';
import { Code, ConnectError, type UnaryResponse } from '@connectrpc/connect';
import { errorFromJsonBytes } from '@connectrpc/connect/protocol-connect';
import type { Http2SessionManager } from '@connectrpc/connect-node';
import { cutOff, headersOfBody, NO_HEADERS, pathOf, readBody, webHeadersOf } from './unary-body.js';

export interface UnaryOptions {
  readonly headers: Record<string, string>;
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
}

interface Answer {
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** It rejects with a `ConnectError`. */
export async function callUnary<Input extends DescMessage, Output extends DescMessage>(
  sessions: Http2SessionManager,
  method: DescMethodUnary<Input, Output>,
  input: MessageInitShape<Input>,
  options: UnaryOptions,
): Promise<UnaryResponse<Input, Output>> {
  const request = toBinary(method.input, create(method.input, input));
  const { headers, body } = await exchange(sessions, pathOf(method), request, options);
  const status = Number(headers[constants.HTTP2_HEADER_STATUS]);
  if (status !== constants.HTTP_STATUS_OK) {
    const fallback = new ConnectError(`HTTP ${status}`, Code.Unavailable);
    throw errorFromJsonBytes(body, webHeadersOf(headers), fallback);
  }
  return {
    stream: false,
    service: method.parent,
    method,
    message: fromBinary(method.output, body),
    header: NO_HEADERS,
    trailer: NO_HEADERS,
  };
}

async function exchange(
  sessions: Http2SessionManager,
  path: string,
  body: Uint8Array,
  { headers, signal, timeoutMs }: UnaryOptions,
): Promise<Answer> {
  const { promise: givenUp, reject: giveUp } = Promise.withResolvers<never>();
  const cancel = (): void => giveUp(ConnectError.from(signal?.reason, Code.Canceled));
  const expire = (): void => giveUp(new ConnectError('it timed out', Code.DeadlineExceeded));
  if (signal?.aborted) throw ConnectError.from(signal.reason, Code.Canceled);
  signal?.addEventListener('abort', cancel);
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
  const opening = sessions.request('POST', path, { ...headers, ...headersOfBody(body) }, {});
  try {
    const stream = await Promise.race([givenUp, opening]);
    return await Promise.race([givenUp, answerOn(stream.end(body))]);
  } catch (error) {
    opening.then(
      (stream) => stream.on('error', () => undefined).close(constants.NGHTTP2_CANCEL),
      () => undefined,
    );
    throw ConnectError.from(error, Code.Unavailable);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

function answerOn(stream: ClientHttp2Stream): Promise<Answer> {
  return new Promise((resolve, reject) => {
    let isAnswered = false;
    stream.on('error', reject).once('close', () => {
      if (!isAnswered) reject(cutOff());
    });
    stream.once('response', (headers) => {
      isAnswered = true;
      readBody(stream, headers).then((body) => resolve({ headers, body }), reject);
    });
  });
}
