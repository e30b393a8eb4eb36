import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  type Server,
  type ServerResponse,
  STATUS_CODES,
} from 'node:http';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf, Refusal } from '@sessionboxer/contracts';
import { hostPort, type Router } from '@sessionboxer/service-kit';
import type { GitHubProxy } from '../github/github-proxy.js';
import type { EgressGate } from './egress-gate.js';
import { BATCHING, forward, inBatches, statusFor } from './forward.js';

const CONNECT_TIMEOUT_MS = 30_000;
const MAX_REQUESTS_PER_CONNECTION = 100;
/** Two pipelines, the link and the gate together pass the number at which Node suspects a leak. */
const MAX_TUNNEL_LISTENERS = 20;

/** The HTTP proxy of a box. It never listens: connections are handed to it from the link. */
export function createForwardProxy(gate: EgressGate, github: GitHubProxy): Server {
  const server = createServer({ requestTimeout: 0 });
  server.maxRequestsPerSocket = MAX_REQUESTS_PER_CONNECTION;
  return server
    .on('request', (request, response) => void relay(gate, github, request, response))
    .on(
      'connect',
      (request, client, head) => void tunnel(gate.routerFor(client), request, client, head),
    );
}

async function relay(
  gate: EgressGate,
  github: GitHubProxy,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    // Pipelined requests take turns, so that one stream of the link costs one socket here.
    if (!response.socket) await once(response, 'socket');
    const url = URL.parse(request.url ?? '');
    if (!url || !/^https?:$/.test(url.protocol)) throw notAProxyRequest();
    if (await github.carryGit(url, request, response)) return;
    await forward(gate.routerFor(response), url, request.headers, request, response);
  } catch (error) {
    if (response.headersSent) return void response.destroy();
    response.writeHead(statusFor(error), { 'content-type': 'text/plain', connection: 'close' });
    response.end(explain(error));
  }
}

async function tunnel(
  destinations: Router,
  request: IncomingMessage,
  client: Duplex,
  head: Buffer,
): Promise<void> {
  const gone = new AbortController();
  client.setMaxListeners(MAX_TUNNEL_LISTENERS).once('close', () => gone.abort());
  let upstream: Duplex | undefined;
  try {
    const target = hostPort.safeParse(request.url).data;
    if (!target) throw notAProxyRequest();
    upstream = connect({
      ...(await destinations.routeTo(target)),
      allowHalfOpen: true,
      noDelay: true,
      ...BATCHING,
    });
    const signal = AbortSignal.any([gone.signal, AbortSignal.timeout(CONNECT_TIMEOUT_MS)]);
    await once(upstream, 'connect', { signal });
  } catch (error) {
    upstream?.destroy();
    const [status, body] = [statusFor(error), explain(error)];
    const headers = `content-type: text/plain\r\ncontent-length: ${Buffer.byteLength(body)}`;
    client
      .resume()
      .end(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${headers}\r\n\r\n${body}`);
    return;
  }
  client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  upstream.write(head);
  await Promise.allSettled([pipeline(client, upstream), pipeline(inBatches(upstream), client)]);
}

function notAProxyRequest(): Refusal {
  return new Refusal(
    'forbidden',
    'egress_refused',
    'Ask for an http URL, or CONNECT to a host and port.',
  );
}

function explain(error: unknown): string {
  return `Sessionboxer's proxy: ${messageOf(error)}\n`;
}
