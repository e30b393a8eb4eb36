import { describe, expect, it } from '@jest/globals';
import { WorkerShare } from './worker-share.js';

const taken = (share, tenant, nowMs) =>
  Array.from({ length: 5 }, () => share.tryTake(tenant, nowMs)).filter(Boolean);

describe("a worker's slots", () => {
  it("are a lone tenant's, but for one that is kept for the next", () => {
    const share = new WorkerShare(4, 2);
    expect([taken(share, 'a', 0).length, taken(share, 'b', 0).length]).toEqual([3, 1]);
  });

  it('are split by the cores while two tenants have jobs, and no longer', () => {
    const share = new WorkerShare(4, 2);
    share.tryTake('b', 0)[Symbol.dispose]();
    const beside = taken(share, 'a', 1_000);
    beside[0][Symbol.dispose]();
    expect([beside.length, taken(share, 'a', 6_000).length]).toEqual([1, 3]);
  });

  it("let a tenant's small job pass its large one", () => {
    const share = new WorkerShare(4, 2);
    share.tryTake('b', 0);
    expect([0, 1_000, 3_000].map((nowMs) => taken(share, 'a', nowMs).length)).toEqual([1, 0, 1]);
  });
});
