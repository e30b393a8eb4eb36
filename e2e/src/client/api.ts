import { Sessionboxer } from '@sessionboxer/sdk';
import type { z } from 'zod';
import { pageOf, type Problem, problem } from './shapes.js';

export const WAIT = { prefer: 'wait=120' };
const PAGE_SIZE = 1000;

export type Headers = Readonly<Record<string, string>>;

export interface Answer {
  readonly status: number;
  readonly headers: globalThis.Headers;
  readonly body: unknown;
}

/** The API as the holder of one key, or of none, sees it: by the SDK, or bare for what that cannot say. */
export class Api {
  readonly sdk: Sessionboxer;
  readonly typed: Sessionboxer['api'];

  constructor(
    readonly url: string,
    readonly key?: string,
  ) {
    this.sdk = new Sessionboxer({ url, apiKey: key });
    this.typed = this.sdk.api;
  }

  fetch(
    path: string,
    { headers, ...init }: Omit<RequestInit, 'headers'> & { headers?: Headers },
  ): Promise<Response> {
    const authorization: Headers =
      this.key === undefined ? {} : { authorization: `Bearer ${this.key}` };
    return fetch(this.url + path, { ...init, headers: { ...authorization, ...headers } });
  }

  /** Whatever the status. A body that is a string is sent as it is, and any other as JSON. */
  async send(method: string, path: string, body?: unknown, headers: Headers = {}): Promise<Answer> {
    const response = await this.fetch(path, {
      method,
      headers: body === undefined ? headers : { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const isEndless = response.headers.get('content-type') === 'text/event-stream';
    const text = isEndless ? await response.body?.cancel() : await response.text();
    return {
      status: response.status,
      headers: response.headers,
      body: text ? JSON.parse(text) : undefined,
    };
  }

  /** The body of an answer that must be a success. */
  async call(method: string, path: string, body?: unknown, headers?: Headers): Promise<unknown> {
    const answer = await this.send(method, path, body, headers);
    if (answer.status < 300) return answer.body;
    throw new Error(`${method} ${path} answered ${answer.status}: ${JSON.stringify(answer.body)}`);
  }

  /** The body of an answer that must be a problem document. */
  async refusal(method: string, path: string, body?: unknown, headers?: Headers): Promise<Problem> {
    const answer = await this.send(method, path, body, headers);
    const type = answer.headers.get('content-type') ?? '';
    const { data } = problem.safeParse(answer.body);
    if (type.startsWith('application/problem+json') && data?.status === answer.status) return data;
    throw new Error(
      `${method} ${path} gave no problem, but ${answer.status} ${type}: ${JSON.stringify(answer.body)}`,
    );
  }

  async pages<Item>(path: string, item: z.ZodType<Item>, limit: number): Promise<Item[][]> {
    const pages: Item[][] = [];
    const query = new URLSearchParams({ limit: String(limit) });
    for (;;) {
      const { items, next } = pageOf(item).parse(
        await this.call('GET', `${path}${path.includes('?') ? '&' : '?'}${query.toString()}`),
      );
      pages.push(items);
      if (next === null) return pages;
      if (next === query.get('after')) throw new Error(`${path} gave the same page twice.`);
      query.set('after', next);
    }
  }

  async list<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]> {
    return (await this.pages(path, item, PAGE_SIZE)).flat();
  }
}

/** The body of a call by the SDK. The tests' own shapes check it, since the SDK's follow the server's. */
export async function answerOf<Body>(
  shape: z.ZodType<Body>,
  call: Promise<{ data?: unknown }>,
): Promise<Body> {
  return shape.parse((await call).data);
}
