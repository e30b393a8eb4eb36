import type { IncomingMessage, ServerResponse } from 'node:http';
import { LoopbackServer } from './loopback-server.js';

const REDIRECT = '/redirect?to=';
const ENDLESS = '/endless';

/** Serves what it has been given, by path. */
export class FileServer extends LoopbackServer {
  private readonly files = new Map<string, { content: Buffer | string; type: string }>();

  /** Returns the file's URL. */
  put(path: string, content: Buffer | string, type = 'application/octet-stream'): string {
    this.files.set(path, { content, type });
    return this.url + path;
  }

  /** Returns a URL that redirects to `location`. */
  redirectTo(location: string): string {
    return `${this.url}${REDIRECT}${encodeURIComponent(location)}`;
  }

  /** Its answer begins, and never ends. */
  get endlessUrl(): string {
    return this.url + ENDLESS;
  }

  protected answer({ url = '' }: IncomingMessage, response: ServerResponse): void {
    const file = this.files.get(url);
    if (url === ENDLESS) response.write('begun\n');
    else if (url.startsWith(REDIRECT))
      response.writeHead(302, { location: decodeURIComponent(url.slice(REDIRECT.length)) }).end();
    else if (file) response.writeHead(200, { 'content-type': file.type }).end(file.content);
    else response.writeHead(404).end();
  }
}
