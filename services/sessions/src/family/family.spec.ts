import { describe, expect, it } from '@jest/globals';
import { familyTree } from './family.js';

/** As `origin>fork`, with `†` after one that is deleted. */
const treeOf = (...lines) =>
  familyTree(
    'root',
    lines.map((line) => {
      const [sessionId, id] = line.replace('†', '').split('>');
      return { id, origin: { sessionId }, isDeleted: line.endsWith('†') };
    }),
  ).map(({ id }) => id);

describe('a family tree', () => {
  it('puts each fork before its own, and siblings in their order', () => {
    expect(treeOf('root>a', 'root>b', 'b>d', 'a>c')).toEqual(['root', 'a', 'c', 'b', 'd']);
  });

  it('has a deleted fork only on the way to one that is not', () => {
    expect(treeOf('root>a†', 'a>b†', 'b>c', 'a>d†', 'root>e†')).toEqual(['root', 'a', 'b', 'c']);
  });

  it('has no limit on its depth', () => {
    const line = Array.from({ length: 50_000 }, (_, n) => `${n || 'root'}>${n + 1}`);
    expect(treeOf(...line)).toHaveLength(50_001);
  });
});
