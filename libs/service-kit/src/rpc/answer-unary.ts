import { constants, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import { create, fromBinary, type Message, toBinary } from '@bufbuild/protobuf';
import {
  ConnectError,
  createContextValues,
  type HandlerContext,
  type Interceptor,
  type MethodImplSpec,
  type UnaryRequest,
} from '@connectrpc/connect';
import { codeToHttpStatus, errorToJsonBytes } from '@connectrpc/connect/protocol-connect';
import { headersOfBody, NO_HEADERS, pathOf, readBody, webHeadersOf } from './unary-body.js';

export type UnaryHandler = Extract<MethodImplSpec, { kind: 'unary' }>;

export interface Gates {
  /** It sees a call before its body is read, and throws to turn it away. */
  admit(headers: Headers): void;
  readonly interceptors: readonly Interceptor[];
}

export async function answerUnary(
  stream: ServerHttp2Stream,
  headers: IncomingHttpHeaders,
  { method, impl }: UnaryHandler,
  gates: Gates,
): Promise<void> {
  stream.on('error', () => undefined);
  try {
    const requestHeader = webHeadersOf(headers);
    gates.admit(requestHeader);
    const message = fromBinary(method.input, await readBody(stream, headers));
    const call = new UnaryCall(stream, method, requestHeader, message);
    // Our interceptors change a message in place, if at all.
    const handle: Parameters<Interceptor>[0] = async () => ({
      stream: false,
      service: method.parent,
      method,
      message: create(method.output, await impl(message, call)),
      header: NO_HEADERS,
      trailer: NO_HEADERS,
    });
    const chain = gates.interceptors.reduceRight((next, wrap) => wrap(next), handle);
    const response = await chain(call);
    if (response.stream) throw new Error('A unary call was answered with a stream.');
    const body = toBinary(method.output, response.message);
    respond(stream, constants.HTTP_STATUS_OK, headersOfBody(body), body);
  } catch (thrown) {
    const error = ConnectError.from(thrown);
    const body = errorToJsonBytes(error, undefined);
    const said = {
      ...Object.fromEntries(error.metadata),
      ...headersOfBody(body, 'application/json'),
    };
    respond(stream.resume(), codeToHttpStatus(error.code), said, body);
  }
}

function respond(
  stream: ServerHttp2Stream,
  status: number,
  headers: object,
  body: Uint8Array,
): void {
  if (stream.destroyed || stream.closed) return;
  stream.respond({ ...headers, ':status': status });
  stream.end(body);
}

/** One call, as its interceptors and its handler see it. */
class UnaryCall implements UnaryRequest, HandlerContext {
  readonly stream = false;
  readonly protocolName = 'connect';
  readonly requestMethod = 'POST';
  readonly responseHeader = NO_HEADERS;
  readonly responseTrailer = NO_HEADERS;
  readonly values = createContextValues();
  readonly contextValues = this.values;
  readonly requestHeader: Headers;
  readonly service: HandlerContext['service'];
  readonly url: string;
  private ending?: AbortController;

  constructor(
    private readonly carrier: ServerHttp2Stream,
    readonly method: UnaryHandler['method'],
    readonly header: Headers,
    readonly message: Message,
  ) {
    [this.requestHeader, this.service, this.url] = [header, method.parent, pathOf(method)];
  }

  /** Aborts when the call is over. It is made on demand, since few handlers ask for it. */
  get signal(): AbortSignal {
    if (this.ending) return this.ending.signal;
    const ending = (this.ending = new AbortController());
    if (this.carrier.closed || this.carrier.destroyed) ending.abort();
    else this.carrier.once('close', () => ending.abort());
    return ending.signal;
  }

  /** The caller keeps the time, and cancels. */
  timeoutMs(): undefined {
    return undefined;
  }
}
