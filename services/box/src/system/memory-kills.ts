import { readFileSync } from 'node:fs';

/** Under cgroup v2, and under v1. */
const COUNTER_FILES = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control'];

/** How many of the box's processes the kernel has killed for memory; 0 if it does not say. */
export function countMemoryKills(files: readonly string[] = COUNTER_FILES): number {
  for (const file of files) {
    try {
      return Number(/^oom_kill (\d+)$/m.exec(readFileSync(file, 'utf8'))?.[1] ?? 0);
    } catch {
      // The host has the other version.
    }
  }
  return 0;
}
