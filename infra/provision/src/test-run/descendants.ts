import type { ProcessEntry } from '../system/process-table.js';

/**
 * Follows a process's offspring through successive process tables. An orphan gets a new parent, so
 * it is known by having been seen before, or by the process group that it is still in.
 */
export class Descendants {
  private known = new Map<number, ProcessEntry>();

  /** `root` must lead its own process group. */
  constructor(root: ProcessEntry) {
    this.known.set(root.pid, root);
  }

  /** Gives those that are running now. */
  update(table: readonly ProcessEntry[]): ProcessEntry[] {
    const wasKnown = ({ pid, started }: ProcessEntry): boolean =>
      this.known.get(pid)?.started === started;
    const reused = new Set(table.filter((it) => !wasKnown(it)).map(({ pid }) => pid));
    // The number of a group is not given out again while the group has members.
    const groups = new Set(
      [...this.known.values()].map(({ group }) => group).filter((group) => !reused.has(group)),
    );

    const ours = new Map(
      table.filter((it) => wasKnown(it) || groups.has(it.group)).map((it) => [it.pid, it]),
    );
    // A map's iterator also visits what is added on the way.
    for (const { pid } of ours.values()) {
      for (const it of table) if (it.parent === pid || it.group === pid) ours.set(it.pid, it);
    }
    this.known = ours;
    return [...ours.values()];
  }
}
