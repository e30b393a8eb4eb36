import { bodyOf, type Session } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useSnapshots } from '../api/queries.js';
import { save, useSaved } from '../api/saved.js';
import { draftName } from '../chat/draft.js';
import { Button } from '../ui/button.js';
import { Notice } from '../ui/states.js';

const TOUR = 'tour';
const FIRST_MESSAGES = {
  shell: '$ echo "Hello from a box" | tee hello.txt',
  other: 'Write a short poem about boxes to hello.txt.',
};

/** Makes a first session, with its first message ready to send. Gives its id. */
export async function beginTour(agent: string): Promise<string> {
  const body = { agent, title: 'First session', autoSnapshot: true };
  const { id } = await bodyOf(api.POST('/v1/sessions', { body }));
  save(draftName(id), FIRST_MESSAGES[agent === 'shell' ? 'shell' : 'other']);
  save(TOUR, id);
  return id;
}

export function Tour({ session: { id, agent, forkedFrom } }: { session: Session }): ReactNode {
  const [firstId, setFirstId] = useSaved(TOUR);
  const hasSnapshot = useSnapshots(id).data?.some(({ state }) => state === 'ready');
  const isFork = forkedFrom?.sessionId === firstId;
  if (id !== firstId && !isFork) return null;
  const end = (
    <Button look="quiet" onClick={() => setFirstId('')}>
      {isFork ? 'Done' : 'Skip'}
    </Button>
  );
  return (
    <Notice actions={end}>
      <strong>Step {isFork ? 3 : hasSnapshot ? 2 : 1} of 3.</strong>{' '}
      {isFork ? (
        <>
          This is a fork, with a Sandbox of its own.{' '}
          {agent === 'shell' ? (
            <>
              Send <code>$ cat hello.txt</code>
            </>
          ) : (
            'Ask about hello.txt'
          )}{' '}
          to see that the files came along.
        </>
      ) : hasSnapshot ? (
        <>
          The turn is kept as a snapshot. Choose <em>Fork from here</em> on its marker.
        </>
      ) : (
        'Send the message below, or one of your own.'
      )}
    </Notice>
  );
}
