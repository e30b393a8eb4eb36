import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { freePort, LOOPBACK } from '../harness/ports.js';

/** An HTTP server on a free loopback port, in the tests' own process. */
export abstract class LoopbackServer {
  /** Each as `METHOD /path`. */
  readonly requests: string[] = [];
  port = 0;
  private readonly server: Server = createServer((request, response) => {
    this.requests.push(`${request.method ?? ''} ${request.url ?? ''}`);
    void (async () => this.answer(request, response))().catch((error: unknown) => {
      if (!response.headersSent) response.writeHead(500);
      response.end(String(error));
    });
  });

  get address(): string {
    return `${LOOPBACK}:${this.port}`;
  }

  get url(): string {
    return `http://${this.address}`;
  }

  async listen(): Promise<void> {
    this.port = await freePort();
    await once(this.server.listen(this.port, LOOPBACK), 'listening');
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  protected abstract answer(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> | void;
}
