import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { LoopbackServer } from './loopback-server.js';

export interface Received {
  readonly path: string;
  readonly headers: Record<string, string>;
  readonly body: string;
}

export class WebhookReceiver extends LoopbackServer {
  readonly received: Received[] = [];

  /** Under a path that ends in `/moved`, the first answer is a redirect. */
  protected async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? '';
    const isMoved = path.endsWith('/moved') && !this.received.some((it) => it.path === path);
    const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    this.received.push({ path, headers: Object.fromEntries(headers), body: await text(request) });
    response.writeHead(isMoved ? 307 : 204, isMoved ? { location: '/elsewhere' } : {}).end();
  }
}
