import { describe, expect, it } from '@jest/globals';
import { FairShare } from './fair-share.js';

/** One request of 50 ms after another for a minute. Gives how many, and the other tenant's waits. */
function flood(hasNeighbour) {
  const [share, neighbourWaits] = [new FairShare(), new Set()];
  let count = 0;
  for (let nowMs = 0; nowMs < 60_000; count++) {
    if (hasNeighbour && count % 10 === 0) neighbourWaits.add(share.book('quiet', nowMs, Infinity));
    nowMs += share.book('busy', nowMs, Infinity) + 50;
    share.settle('busy', 50, nowMs);
  }
  return [count, [...neighbourWaits]];
}

describe("a tenant's requests", () => {
  it('have all of the time while it is alone', () => {
    expect(flood(false)).toEqual([1_200, []]);
  });

  it('have a burst and then a quarter of the time beside another, which never waits', () => {
    expect(flood(true)).toEqual([expect.closeTo((5_000 + 60_000 / 4) / 50, -1), [0]]);
  });

  it('are not booked past the limit, so a refused flood does not lengthen the line', () => {
    const share = new FairShare();
    share.book('quiet', 0, 100);
    const waits = Array.from({ length: 5_000 }, () => share.book('busy', 0, 100));
    expect(Math.max(...waits)).toBe(120);
  });
});
