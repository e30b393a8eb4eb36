import './chat.css';
import type { Session } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { useCan } from '../api/queries.js';
import { Standing } from '../sessions/standing.js';
import { Composer } from './composer.js';
import { Queue } from './queue.js';
import { Transcript } from './transcript.js';

/** Give it the session's id as its key. `children` go above the composer. */
export function Chat({ session, children }: { session: Session; children?: ReactNode }): ReactNode {
  return (
    <>
      {/* After a rewind, it is another conversation. */}
      <Transcript key={session.branch} session={session} />
      <div className="chat-foot">
        {children}
        <Standing session={session} />
        <Queue sessionId={session.id} />
        {useCan('member') && <Composer session={session} />}
      </div>
    </>
  );
}
