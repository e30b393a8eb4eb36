import { describe, expect, it } from '@jest/globals';
import { relativesOf, tiesOf } from './family-graph.js';

const fork = (id, conversation) => ({
  id,
  forkedFrom: { sessionId: 'gone', snapshotId: 's', conversation },
});
const family = [
  fork('a', 'continue'),
  fork('b', 'handoff'),
  { id: 'c', createdBy: { sessionId: 'b' } },
];

describe('a family', () => {
  it('holds together through a deleted origin and through children, and has no stranger', () => {
    expect(relativesOf('c', [...family, { id: 'stranger' }])).toEqual(family);
  });

  it('shows a snapshot once, however many forks it has', () => {
    expect(tiesOf(family).map(({ from, kind, to }) => `${from} ${kind} ${to}`)).toEqual([
      'gone snapshot s',
      's continue a',
      's handoff b',
      'b child c',
    ]);
  });
});
