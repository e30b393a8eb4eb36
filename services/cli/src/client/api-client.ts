import { z } from 'zod';
import { CommandError } from '../report.js';

const ANSWER_TIMEOUT_SECONDS = 30;

const problem = z.object({ detail: z.string() });

export interface RequestOptions {
  readonly body?: object;
  /** How long the server may hold the answer for the work to settle. */
  readonly waitSeconds?: number;
  readonly idempotencyKey?: string;
}

export class Refused extends CommandError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class ApiClient {
  constructor(
    private readonly url: string,
    private readonly key?: string,
  ) {}

  /** `route` is a method and a path, such as `GET /v1/sessions`. */
  async call<Answer>(
    route: `${'GET' | 'POST' | 'DELETE'} /${string}`,
    answer: z.ZodType<Answer>,
    { body, waitSeconds = 0, idempotencyKey }: RequestOptions = {},
  ): Promise<Answer> {
    const [method, path = ''] = route.split(' ');
    const headers = new Headers();
    if (this.key !== undefined) headers.set('authorization', `Bearer ${this.key}`);
    if (body) headers.set('content-type', 'application/json');
    if (waitSeconds > 0) headers.set('prefer', `wait=${waitSeconds}`);
    if (idempotencyKey !== undefined) headers.set('idempotency-key', idempotencyKey);

    const signal = AbortSignal.timeout((waitSeconds + ANSWER_TIMEOUT_SECONDS) * 1000);
    const request = { method, headers, signal, body: body && JSON.stringify(body) };
    const response = await fetch(this.url + path, request).catch(() => {
      throw new CommandError(
        `Sessionboxer does not answer at ${this.url}. Run \`npm start\` in another terminal.`,
      );
    });
    const content: unknown = await response.json().catch(() => undefined);
    if (response.ok) return answer.parse(content);
    const detail = problem.safeParse(content).data?.detail ?? response.statusText;
    throw new Refused(response.status, `${route} answered ${response.status}: ${detail}`);
  }
}
