import { Refused, Sessionboxer, Unreachable } from '@sessionboxer/sdk';
import { QueryClient } from '@tanstack/react-query';
import { Store } from './store.js';

const RETRIES = 2;
const PASSING_FROM_STATUS = 500;

/** Whether the last request got an answer. */
export const reachable = new Store(true);

export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < RETRIES && mayPass(error),
    },
    mutations: { networkMode: 'always' },
  },
});

export function clientWith(apiKey?: string): Sessionboxer {
  const made = new Sessionboxer({ url: location.origin, apiKey });
  made.api.use({
    onResponse({ response: { status, headers } }) {
      // A proxy in front answers for a server that is down, but not with a problem document.
      const isOurs =
        status < PASSING_FROM_STATUS || headers.get('content-type') === 'application/problem+json';
      if (isOurs === reachable.value) return;
      reachable.set(isOurs);
      if (isOurs) void cache.invalidateQueries();
    },
    onError({ request }) {
      if (!request.signal.aborted) reachable.set(false);
    },
  });
  return made;
}

/** It goes by the browser's cookie. */
export const client = clientWith();
export const { api } = client;

api.use({
  onResponse({ response, schemaPath }) {
    if (response.status === 401 && schemaPath !== '/v1/me')
      void cache.invalidateQueries({ queryKey: ['me'] });
  },
});

/** The request's options for a route that takes one id. */
export function byId(id: string): { params: { path: { id: string } } } {
  return { params: { path: { id } } };
}

export function byName(name: string): { params: { path: { name: string } } } {
  return { params: { path: { name } } };
}

/** `randomUUID` is missing on a page that came by plain HTTP from another machine. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

export function mayPass(error: unknown): boolean {
  return (
    error instanceof Unreachable ||
    (error instanceof Refused && (error.status >= PASSING_FROM_STATUS || error.status === 429))
  );
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof Refused && error.status === status;
}

export function wordsOf(error: unknown): string {
  if (error instanceof Unreachable)
    return 'Sessionboxer cannot be reached. Check your connection, and try again.';
  return error instanceof Error ? error.message : String(error);
}
