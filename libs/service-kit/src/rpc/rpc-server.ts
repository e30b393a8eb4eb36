import { hash, timingSafeEqual } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import {
  constants,
  createServer,
  type Http2Server,
  Http2ServerRequest,
  Http2ServerResponse,
  type IncomingHttpHeaders,
  type ServerHttp2Session,
  type ServerHttp2Stream,
} from 'node:http2';
import { setTimeout as delay } from 'node:timers/promises';
import { type DescMessage, type DescService, type MessageShape } from '@bufbuild/protobuf';
import {
  Code,
  ConnectError,
  type ConnectRouter,
  createServiceImplSpec,
  decodeBinaryHeader,
  type HandlerContext,
  type Interceptor,
  type ServiceImpl,
} from '@connectrpc/connect';
import { connectNodeAdapter } from '@connectrpc/connect-node';
import { type Caller, present, Refusal } from '@sessionboxer/contracts';
import { isDatabaseOutage } from '@sessionboxer/event-store';
import type { Logger } from 'pino';
import type { HostPort } from '../config/settings.js';
import { answerUnary, type Gates, type UnaryHandler } from './answer-unary.js';
import { callerOf } from './call.js';
import { FAULT_HEADER, isCutOff, toRpcError } from './errors.js';
import { observeCalls } from './observe-calls.js';
import { answerPipe, PIPE_PREFIX, PIPE_REQUEST_HEADER, type PipeOffer } from './pipes.js';
import { STANDING_MS, STANDING_PREFIX } from './standing.js';
import { cutOff, pathOf, UNARY_TYPE, webHeadersOf } from './unary-body.js';

const CLOSE_GRACE_MS = 15_000;
/** For a call that was sent just before this replica's word ran out. */
const TRANSIT_MS = 500;
/**
 * All of a client's calls share one connection, which refuses new calls while more than this is
 * unsent. At Node's 10 MB, one long reply or a few slow readers would lock everyone out.
 */
export const CONNECTION_MEMORY_MB = 4_096;

/** By default, 1,000 streams that are closed early end their connection, with all its other streams. */
export const ANY_RESETS = { streamResetBurst: 1e9, streamResetRate: 1e9 };

export interface Owner {
  readonly service: string;
  seemsReady(): boolean;
}

/** A service's RPC listener. Controllers add themselves while the Nest application starts. */
export class RpcServer {
  private readonly routes: ((router: ConnectRouter) => void)[] = [];
  private readonly unary = new Map<string, UnaryHandler>();
  private readonly interceptors: Interceptor[] = [];
  private readonly pipes = new Map<string, (headers: Headers, offer: PipeOffer) => Promise<void>>();
  private readonly sessions = new Set<ServerHttp2Session>();
  private readonly closing = new AbortController();
  private readonly expectedDigest: Buffer;
  private server?: Http2Server;
  private isLeaving = false;
  private saidReadyAtMs = -Infinity;

  constructor(
    token: string,
    private readonly logger: Logger,
    private readonly owner: Owner,
  ) {
    this.expectedDigest = hash('sha256', `Bearer ${token}`, 'buffer');
    // Each open pipe listens.
    setMaxListeners(0, this.closing.signal);
  }

  serve<Service extends DescService>(service: Service, controller: ServiceImpl<Service>): void {
    this.routes.push((router) => router.service(service, controller));
    for (const handler of Object.values(createServiceImplSpec(service, controller).methods))
      if (handler.kind === 'unary') this.unary.set(pathOf(handler.method), handler);
  }

  /** A kind of pipe is named by the message that asks for one. */
  servePipes<Schema extends DescMessage>(
    schema: Schema,
    serve: (request: MessageShape<Schema>, caller: Caller, offer: PipeOffer) => Promise<void>,
  ): void {
    this.pipes.set(PIPE_PREFIX + schema.typeName, (requestHeader, offer) => {
      const request = decodeBinaryHeader(requestHeader.get(PIPE_REQUEST_HEADER) ?? '', schema);
      return serve(request, callerOf({ requestHeader }), offer);
    });
  }

  /** It sees each call before its controller does. */
  intercept(interceptor: Interceptor): void {
    this.interceptors.push(interceptor);
  }

  /** For a call that waits: aborts when its client has gone, or this server is closing. */
  patience(context: HandlerContext): AbortSignal {
    return AbortSignal.any([context.signal, this.closing.signal]);
  }

  async listen({ host, port }: HostPort): Promise<void> {
    const gates: Gates = {
      admit: (headers) => this.requireToken(headers),
      interceptors: [
        observeCalls(this.owner.service, this.logger),
        this.translateErrors,
        ...this.interceptors,
      ],
    };
    const answerOthers = connectNodeAdapter({
      routes: (router) => this.routes.forEach((add) => add(router)),
      interceptors: [...gates.interceptors],
      requestGate: (context) => gates.admit(context.requestHeader),
      grpcWeb: false,
      acceptCompression: [],
    });
    const server = createServer({ maxSessionMemory: CONNECTION_MEMORY_MB, ...ANY_RESETS });
    server.on('stream', (stream, headers) => {
      const path = headers[':path'] ?? '';
      const handler = headers['content-type'] === UNARY_TYPE && this.unary.get(path);
      if (handler) void answerUnary(stream, headers, handler, gates);
      else if (path.startsWith(PIPE_PREFIX)) this.answerPipe(stream, path, headers);
      else if (path.startsWith(STANDING_PREFIX))
        new Http2ServerResponse(stream.on('error', () => undefined))
          .writeHead(this.standingAt(path))
          .end();
      else
        answerOthers(
          new Http2ServerRequest(stream, headers, {}, []),
          new Http2ServerResponse(stream),
        );
    });
    server.on('session', (session) => {
      this.sessions.add(session);
      session.once('close', () => this.sessions.delete(session));
    });
    await once(server.listen(port, host), 'listening');
    this.server = server;
  }

  /** Answers for as long as a caller may take it to be ready, and then finishes the open calls. */
  async close(): Promise<void> {
    this.isLeaving = true;
    const trustedMs = this.saidReadyAtMs + STANDING_MS + TRANSIT_MS - performance.now();
    if (trustedMs > 0) await delay(trustedMs);
    this.closing.abort();
    if (!this.server) return;
    const closed = once(this.server, 'close');
    this.server.close();
    for (const session of this.sessions) session.close();
    const grace = setTimeout(() => this.sessions.forEach((each) => each.destroy()), CLOSE_GRACE_MS);
    await closed;
    clearTimeout(grace);
  }

  private standingAt(path: string): number {
    if (path !== STANDING_PREFIX + this.owner.service)
      return constants.HTTP_STATUS_MISDIRECTED_REQUEST;
    if (this.isLeaving || !this.owner.seemsReady())
      return constants.HTTP_STATUS_SERVICE_UNAVAILABLE;
    this.saidReadyAtMs = performance.now();
    return constants.HTTP_STATUS_OK;
  }

  private answerPipe(stream: ServerHttp2Stream, url: string, headers: IncomingHttpHeaders): void {
    const serve = (offer: PipeOffer): Promise<void> => {
      const given = webHeadersOf(headers);
      this.requireToken(given);
      return present(this.pipes.get(url), 'kind of pipe')(given, offer);
    };
    void answerPipe(stream, this.closing.signal, serve, (err) => {
      if (err instanceof Refusal) return err;
      this.logger.error({ err, method: url }, 'A pipe failed');
      return new Refusal('unavailable', 'service_unavailable', 'That failed. Try again shortly.');
    });
  }

  private requireToken(headers: Headers): void {
    const given = hash('sha256', headers.get('authorization') ?? '', 'buffer');
    if (!timingSafeEqual(given, this.expectedDigest)) {
      throw new ConnectError('SESSIONBOXER_INTERNAL_TOKEN differs', Code.Unauthenticated);
    }
  }

  private readonly translateErrors: Interceptor = (next) => async (request) => {
    const translate = (error: unknown): ConnectError =>
      request.signal.aborted && !(error instanceof Refusal)
        ? ConnectError.from(error, Code.Canceled)
        : this.translate(error, request.method.name);
    try {
      const response = await next(request);
      if (!response.stream) return response;
      return { ...response, message: translating(response.message, translate) };
    } catch (error) {
      throw translate(error);
    }
  };

  private translate(err: unknown, method: string): ConnectError {
    if (err instanceof Refusal) return toRpcError(err);
    if (isCutOff(err)) return cutOff();
    if (isDatabaseOutage(err)) {
      const message = 'The database is not answering. Try again shortly.';
      return toRpcError(new Refusal('unavailable', 'service_unavailable', message));
    }
    this.logger.error({ err, method }, 'A call failed');
    return new ConnectError(`${method} failed`, Code.Internal, { [FAULT_HEADER]: 'true' });
  }
}

export async function* translating<T>(
  messages: AsyncIterable<T>,
  translate: (error: unknown) => Error,
): AsyncGenerator<T> {
  try {
    yield* messages;
  } catch (error) {
    throw translate(error);
  }
}
