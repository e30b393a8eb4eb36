import type { Snapshot } from '@sessionboxer/sdk';
import { api, byId, client } from '../api/client.js';
import { type Action, useAction } from '../api/use-action.js';

/** Once it is ready. */
export async function takeSnapshot(sessionId: string): Promise<Snapshot> {
  const snapshot = await client.snapshot(sessionId);
  if (snapshot.error !== null) throw new Error(snapshot.error);
  return snapshot;
}

export function useTakeSnapshot(sessionId: string): Action<void> {
  return useAction(() => takeSnapshot(sessionId));
}

export function useDeleteSnapshot(): Action<Snapshot> {
  return useAction(
    ({ id }: Snapshot) => api.DELETE('/v1/snapshots/{id}', byId(id)),
    ({ ordinal }) => ({
      title: `Delete Snapshot #${ordinal}?`,
      text: 'It can then no longer be forked or rewound to.',
      verb: 'Delete',
    }),
  );
}

export function labelOf({ ordinal, name }: Snapshot): string {
  return `Snapshot #${ordinal}${name ? `: ${name}` : ''}`;
}
