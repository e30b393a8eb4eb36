import type { Session } from '@sessionboxer/sdk';

type Listed = Pick<Session, 'id' | 'title' | 'agent' | 'repos' | 'createdBy'>;

export interface Row<Item> {
  readonly session: Item;
  /** How many of its ancestors are listed above it. */
  readonly depth: number;
}

/** The session whose agent made this one. */
export function parentOf({ createdBy }: Pick<Session, 'createdBy'>): string | undefined {
  return createdBy.sessionId;
}

/** The sessions that have every word of the search, each followed by its children among them. */
export function rowsOf<Item extends Listed>(
  sessions: readonly Item[],
  search: string,
): Row<Item>[] {
  const words = search.toLowerCase().split(/\s+/);
  const found = sessions.filter(({ id, title, agent, repos }) => {
    const text = [title, agent, ...repos.map(({ name }) => name)].join(' ').toLowerCase();
    return words.every((word) => text.includes(word) || (word.length > 3 && id.startsWith(word)));
  });
  const ids = new Set<string | undefined>(found.map(({ id }) => id));
  const byParent = Map.groupBy(found, (it) => (ids.has(parentOf(it)) ? parentOf(it) : undefined));
  const below = (parentId: string | undefined, depth: number): Row<Item>[] =>
    (byParent.get(parentId) ?? []).flatMap((session) => [
      { session, depth },
      ...below(session.id, depth + 1),
    ]);
  return below(undefined, 0);
}
