import { describe, expect, it } from '@jest/globals';
import type { ProcessEntry } from '../system/process-table.js';
import { Descendants } from './descendants.js';

function entry(pid: number, parent: number, group: number, started = 'once'): ProcessEntry {
  return { pid, parent, group, started, name: 'node' };
}

const runner = entry(5, 1, 5);
const root = entry(10, 5, 10);

/** The pids that count as descendants in the last of these tables. */
function after(...tables: ProcessEntry[][]): number[] {
  const descendants = new Descendants(root);
  const found = tables.map((table) => descendants.update([runner, ...table])).at(-1) ?? [];
  return found.map(({ pid }) => pid).sort((first, second) => first - second);
}

describe("a test run's processes", () => {
  it('are its offspring at any depth, and no sibling', () => {
    const table = [entry(12, 11, 12), entry(11, 10, 11), root, entry(20, 5, 20)];
    expect(after(table)).toEqual([10, 11, 12]);
  });

  it('include an orphan that was never seen, if it is in one of their groups', () => {
    expect(after([entry(11, 1, 10)])).toEqual([11]);
  });

  it('include an orphan with a group of its own, if it was seen before', () => {
    expect(after([root, entry(11, 10, 11)], [entry(11, 1, 11)])).toEqual([11]);
  });

  it('do not include a stranger that got a pid of theirs, nor its group', () => {
    const strangers = [entry(11, 1, 11, 'later'), entry(12, 11, 11)];
    expect(after([root, entry(11, 10, 11)], strangers)).toEqual([]);
  });
});
