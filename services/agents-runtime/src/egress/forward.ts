import http, {
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import https from 'node:https';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { notePassing } from '@sessionboxer/buffers';
import { isRefusal } from '@sessionboxer/contracts';
import { type Router, targetOf } from '@sessionboxer/service-kit';

const HOP_BY_HOP = [
  'connection',
  'expect',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'upgrade',
];

/** Of a socket that is read by `inBatches`. */
export const BATCHING = { highWaterMark: 256 * 1024 };

/** All that has arrived during one write to the link goes into the next. */
export async function* inBatches(source: Readable): AsyncGenerator<Buffer> {
  // A socket that has said all may still be listening.
  const batches: AsyncIterable<Buffer> = source.iterator({ destroyOnReturn: false });
  for await (const batch of batches) {
    notePassing(batch);
    yield batch;
  }
}

export function without(
  headers: IncomingHttpHeaders,
  names: readonly string[],
): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
}

/** Sends a box's request on to `url`, and streams the answer back. It follows no redirect. */
export async function forward(
  destinations: Router,
  url: URL,
  headers: IncomingHttpHeaders,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const answer = await send(destinations, url, headers, request, response);
  await passOn(answer, response, inBatches(answer));
}

/** The first half of `forward`. The request is cut off when `response` closes. */
export async function send(
  destinations: Router,
  url: URL,
  headers: IncomingHttpHeaders,
  request: Readable & { method?: string },
  response: ServerResponse,
): Promise<IncomingMessage> {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.once('close', () => gone.abort());
  const upstream = (url.protocol === 'https:' ? https : http).request({
    ...(await destinations.routeTo(targetOf(url))),
    method: request.method,
    path: url.pathname + url.search,
    headers: { ...without(headers, HOP_BY_HOP), host: url.host },
    // No pool: a connection that was checked for one request serves no other.
    agent: false,
    ...BATCHING,
    signal: gone.signal,
  });
  return new Promise((resolve, reject) => {
    request.pipe(upstream.on('response', resolve).on('error', reject));
  });
}

export async function passOn(
  answer: IncomingMessage,
  response: ServerResponse,
  body: AsyncIterable<Buffer> = answer,
): Promise<void> {
  response.writeHead(
    answer.statusCode ?? 502,
    without(answer.headers, [...HOP_BY_HOP, 'transfer-encoding']),
  );
  response.flushHeaders();
  await pipeline(body, response);
}

export function statusFor(error: unknown): number {
  return isRefusal(error, 'forbidden') ? 403 : 502;
}
