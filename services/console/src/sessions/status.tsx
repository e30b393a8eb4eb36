import type { Session } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';

const WORDS = {
  creating: 'Starting',
  idle: 'Idle',
  running: 'Running',
  stopped: 'Stopped',
  error: 'Error',
};

function wordsFor({ status, asleep }: Session): string {
  return asleep && status === 'stopped' ? 'Asleep' : WORDS[status];
}

export function StatusDot({ session }: { session: Session }): ReactNode {
  const words = wordsFor(session);
  return (
    <span
      className="dot"
      data-status={session.status}
      role="img"
      aria-label={words}
      title={words}
    />
  );
}

export function Status({ session }: { session: Session }): ReactNode {
  return (
    <span className="badge" role="status">
      <span className="dot" data-status={session.status} />
      {wordsFor(session)}
    </span>
  );
}
