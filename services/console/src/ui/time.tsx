import { type ReactNode, useEffect, useState } from 'react';
import { fromNow } from './format.js';

export function useNow(everyMs: number): number {
  const [nowMs, setNowMs] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return nowMs;
}

export function Time({
  at,
  otherwise = '—',
}: {
  at: string | null;
  otherwise?: string;
}): ReactNode {
  const nowMs = useNow(30_000);
  if (at === null) return otherwise;
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {fromNow(Date.parse(at), nowMs)}
    </time>
  );
}
