import { LIMITS } from '@sessionboxer/contracts';
import DataLoader from 'dataloader';
import type { FastifyRequest, InjectOptions } from 'fastify';
import { GraphQLError } from 'graphql';
import { z } from 'zod';
import { outerRequest } from '../http/open-requests.js';
import { type Problem, problemView } from '../problems/problem.js';
import type { Feeds } from './feeds.js';

const PASSED_HEADERS = ['authorization', 'cookie', 'host', 'origin'];

const sessionPage = z.object({ items: z.array(z.looseObject({ id: z.string() })) });

export type Call = Pick<InjectOptions, 'method' | 'url' | 'headers'> & { body?: object };

export function errorOf({ detail, code, status, errors }: Problem): GraphQLError {
  return new GraphQLError(detail, { extensions: { code, status, errors } });
}

/** One request's way to the REST routes, within this process. So each rule and limit exists once. */
export class Context {
  /** Null for one that is deleted. It keeps nothing, since a mutation may have come between. */
  readonly sessions = new DataLoader((ids: readonly string[]) => this.sessionsWith(ids), {
    cache: false,
  });

  constructor(
    private readonly request: FastifyRequest,
    readonly feeds: Feeds,
  ) {}

  /** True stands for an answer without a body. */
  async call({ headers, ...call }: Call): Promise<unknown> {
    const { server, interrupted: signal } = this.request;
    const passed = Object.entries(this.request.headers).filter(([name]) =>
      PASSED_HEADERS.includes(name),
    );
    const answer = await outerRequest.run(signal, async () =>
      server.inject({ ...call, headers: { ...Object.fromEntries(passed), ...headers } }),
    );
    if (answer.statusCode >= 400) throw errorOf(problemView.parse(answer.json()));
    return answer.body === '' ? true : answer.json();
  }

  private async sessionsWith(ids: readonly string[]): Promise<(object | null)[]> {
    const found = new Map<string, object>();
    for (const left = [...new Set(ids)]; left.length > 0;) {
      const url = `/v1/sessions?ids=${left.splice(0, LIMITS.idsAtOnce).join()}`;
      for (const session of sessionPage.parse(await this.call({ method: 'GET', url })).items)
        found.set(session.id, session);
    }
    return ids.map((id) => found.get(id) ?? null);
  }
}
