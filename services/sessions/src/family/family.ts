import type { ForkOrigin } from '@sessionboxer/contracts';

export interface Member {
  readonly id: string;
  readonly origin?: ForkOrigin;
}

export interface Fork extends Member {
  readonly origin: ForkOrigin;
  readonly isDeleted: boolean;
}

/**
 * The tree from its root down: each fork is followed by its own, and siblings keep their order. A
 * deleted fork is in it only if it leads to one that is not.
 */
export function familyTree(rootId: string, forks: readonly Fork[]): Member[] {
  const byId = new Map(forks.map((fork) => [fork.id, fork]));
  const shown = new Set(forks.filter(({ isDeleted }) => !isDeleted));
  // A set's iterator also reaches what is added on the way.
  for (const { origin } of shown) {
    const parent = byId.get(origin.sessionId);
    if (parent) shown.add(parent);
  }

  const forksOf = Map.groupBy(
    forks.filter((fork) => shown.has(fork)),
    ({ origin }) => origin.sessionId,
  );
  const tree: Member[] = [];
  const waiting: Member[] = [{ id: rootId }];
  for (let member = waiting.pop(); member; member = waiting.pop()) {
    tree.push(member);
    waiting.push(...(forksOf.get(member.id) ?? []).toReversed());
  }
  return tree;
}
