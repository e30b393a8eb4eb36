import { z } from 'zod';
import type { Api } from './api.js';

const document = z.object({
  paths: z.record(z.string(), z.record(z.string(), z.object({ operationId: z.string() }))),
});

export interface Route {
  readonly method: string;
  /** Such as `/v1/sessions/{id}`. */
  readonly pattern: string;
  /** The two together. */
  readonly name: string;
  readonly operationId: string;
}

/** Every route that the server's own OpenAPI document lists. */
export async function routesOf(api: Api): Promise<Route[]> {
  const { paths } = document.parse(await api.call('GET', '/openapi.json'));
  return Object.entries(paths).flatMap(([pattern, operations]) =>
    Object.entries(operations).map(([verb, { operationId }]) => {
      const method = verb.toUpperCase();
      return { method, pattern, name: `${method} ${pattern}`, operationId };
    }),
  );
}
