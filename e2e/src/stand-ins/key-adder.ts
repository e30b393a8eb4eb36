import { type IncomingMessage, request as send, type ServerResponse } from 'node:http';
import type { Api } from '../client/api.js';
import { LoopbackServer } from './loopback-server.js';

/** For a client that cannot send a key. All else is passed on as it came, `Host` and `Origin` too. */
export class KeyAdder extends LoopbackServer {
  constructor(private readonly api: Api) {
    super();
  }

  protected answer(request: IncomingMessage, response: ServerResponse): void {
    const headers = { ...request.headers, authorization: `Bearer ${this.api.key ?? ''}` };
    const upstream = send(`${this.api.url}/mcp`, { method: request.method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    request.pipe(upstream.on('error', () => response.destroy()));
  }
}
