import type { Session, Snapshot } from '@sessionboxer/sdk';

type Member = Pick<Session, 'id' | 'forkedFrom'> & Partial<Pick<Session, 'createdBy'>>;

export interface Tie {
  readonly from: string;
  readonly to: string;
  readonly kind: 'snapshot' | 'continue' | 'new' | 'handoff' | 'child';
}

function elderOf({ forkedFrom, createdBy }: Member): string | undefined {
  return forkedFrom?.sessionId ?? createdBy?.sessionId;
}

/** All that are tied to that session by forks and by agents' creating, however far. */
export function relativesOf<Item extends Member>(id: string, members: readonly Item[]): Item[] {
  const elders = new Map(members.map((it) => [it.id, elderOf(it)]));
  const roots = new Map<string, string>();
  const rootOf = (own: string): string => {
    const elder = elders.get(own);
    const root = roots.get(own) ?? (elder === undefined ? own : rootOf(elder));
    roots.set(own, root);
    return root;
  };
  return members.filter((it) => rootOf(it.id) === rootOf(id));
}

/** A fork hangs from its snapshot, and that from its session. */
export function tiesOf(members: readonly Member[], snapshots: readonly Snapshot[] = []): Tie[] {
  const ties = members.flatMap((member): Tie[] => {
    const [{ id, forkedFrom }, elder] = [member, elderOf(member)];
    if (elder === undefined) return [];
    if (!forkedFrom) return [{ from: elder, to: id, kind: 'child' }];
    return [
      { from: elder, to: forkedFrom.snapshotId, kind: 'snapshot' },
      { from: forkedFrom.snapshotId, to: id, kind: forkedFrom.conversation },
    ];
  });
  const own = snapshots.map(({ sessionId, id }): Tie => ({
    from: sessionId,
    to: id,
    kind: 'snapshot',
  }));
  return [...new Map([...own, ...ties].map((tie) => [tie.to, tie])).values()];
}
