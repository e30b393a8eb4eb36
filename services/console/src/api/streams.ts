import { useSyncExternalStore } from 'react';
import { mayPass } from './client.js';

const RETRY_MS = 2_000;

function onVisibility(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

/** A browser opens only six connections to a host, so a tab that is not shown gives up its streams. */
export function useIsVisible(): boolean {
  return useSyncExternalStore(onVisibility, () => !document.hidden);
}

/** Runs `follow` through any outage, until the function that this returns is called. */
export function keepFollowing(
  follow: (signal: AbortSignal) => Promise<void>,
  onRefused: (error: unknown) => void,
): () => void {
  const stopping = new AbortController();
  const run = (): void => {
    if (stopping.signal.aborted) return;
    follow(stopping.signal).catch((error: unknown) => {
      if (mayPass(error)) setTimeout(run, RETRY_MS);
      else if (!stopping.signal.aborted) onRefused(error);
    });
  };
  run();
  return () => stopping.abort();
}
