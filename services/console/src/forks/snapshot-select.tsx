import type { Snapshot } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { useSnapshots } from '../api/queries.js';
import { labelOf } from '../snapshots/actions.js';
import { Select } from '../ui/form.js';

/** The snapshot to fork is in the address. Without an id, one is taken now. */
export function useChosenSnapshot(sessionId: string): {
  snapshotId?: string;
  snapshot?: Snapshot;
  field: ReactNode;
} {
  const [query, setQuery] = useSearchParams();
  const snapshotId = query.get('snapshot') || undefined;
  const ready = useSnapshots(sessionId).data?.filter(({ state }) => state === 'ready');
  const snapshot = ready?.find(({ id }) => id === snapshotId);
  const field = (
    <Select
      label="From"
      value={snapshotId ?? ''}
      onChange={({ target }) => setQuery({ snapshot: target.value }, { replace: true })}
    >
      <option value="">A snapshot taken now</option>
      {snapshotId && !snapshot && (
        <option value={snapshotId}>{ready ? 'A deleted snapshot' : '…'}</option>
      )}
      {ready?.toReversed().map((it) => (
        <option key={it.id} value={it.id}>
          {labelOf(it)}
        </option>
      ))}
    </Select>
  );
  return { snapshotId, snapshot, field };
}
