import { ConnectError, type Transport } from '@connectrpc/connect';
import { createConnectTransport, Http2SessionManager } from '@connectrpc/connect-node';
import { z } from 'zod';
import type { Replicas } from '../config/common-config.js';
import { formatHostPort, type HostPort } from '../config/settings.js';
import { fromRpcError } from './errors.js';
import { CONNECTION_MEMORY_MB, translating } from './rpc-server.js';
import { announceSize } from './whole-requests.js';

/** The one failure which proves that the call was never received. */
const neverConnected = z.object({ cause: z.object({ code: z.literal('ECONNREFUSED') }) });

/**
 * Calls a service's replicas in turn, and passes over one that is not listening. It turns errors
 * into refusals itself: what an interceptor throws, the client would wrap in a ConnectError again.
 */
export class ServiceConnection implements Transport {
  private readonly sessions: Http2SessionManager[] = [];
  private readonly transports: Transport[];
  private calls = 0;

  constructor(
    private readonly service: string,
    replicas: Replicas,
    token: string,
  ) {
    this.transports = replicas.map((address) => this.transportTo(address, token));
  }

  readonly unary: Transport['unary'] = (...call) => this.inTurn((it) => it.unary(...call));

  readonly stream: Transport['stream'] = async (
    method,
    signal,
    timeoutMs,
    header,
    input,
    context,
  ) => {
    // A call that fails closes its input. One request can be sent again, and a stream of them cannot.
    const requests = method.methodKind === 'server_streaming' && (await Array.fromAsync(input));
    const response = await this.inTurn(
      (it) =>
        it.stream(method, signal, timeoutMs, header, requests ? each(requests) : input, context),
      requests ? Infinity : 1,
    );
    return { ...response, message: translating(response.message, (it) => this.translate(it)) };
  };

  close(): void {
    for (const session of this.sessions) session.abort();
  }

  private async inTurn<T>(
    call: (transport: Transport) => Promise<T>,
    attempts = Infinity,
  ): Promise<T> {
    const first = this.calls++ % this.transports.length;
    let failure: unknown;
    const order = [...this.transports.slice(first), ...this.transports.slice(0, first)];
    for (const transport of order.slice(0, attempts)) {
      try {
        return await call(transport);
      } catch (error) {
        failure = error;
        if (!neverConnected.safeParse(error).success) break;
      }
    }
    throw this.translate(failure);
  }

  private translate(error: unknown): Error {
    return fromRpcError(ConnectError.from(error), this.service);
  }

  private transportTo(address: HostPort, token: string): Transport {
    const baseUrl = `http://${formatHostPort(address)}`;
    const sessionManager = new Http2SessionManager(
      baseUrl,
      { pingIntervalMs: 30_000 },
      { maxSessionMemory: CONNECTION_MEMORY_MB },
    );
    this.sessions.push(sessionManager);
    // The same services as gRPC, for a third less work: a call has no envelope and no trailers.
    return createConnectTransport({
      httpVersion: '2',
      baseUrl,
      sessionManager,
      acceptCompression: [],
      interceptors: [
        announceSize,
        (next) => (request) => {
          request.header.set('authorization', `Bearer ${token}`);
          return next(request);
        },
      ],
    });
  }
}

async function* each<T>(items: readonly T[]): AsyncGenerator<T> {
  for (const item of items) yield await Promise.resolve(item);
}
