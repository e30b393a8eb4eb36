import { describe, expect, it } from '@jest/globals';
import { inFairOrder } from './due-jobs.js';

const job = (kind, tenantId, sessionId, id = sessionId) => ({ job: kind, tenantId, sessionId, id });

describe('due jobs', () => {
  it('go out one per session: its oldest snapshot before any tidying', () => {
    const due = [
      job('merge', 't', 's'),
      job('prune', 't', 's', 'old'),
      job('commit', 't', 's', 'first'),
      job('commit', 't', 's', 'second'),
    ];

    expect(inFairOrder(due).map(({ data }) => data.id)).toEqual(['first']);
  });

  it("put a quiet tenant's job level with a flooding tenant's first", () => {
    const flood = ['a', 'b', 'c'].map((session) => job('commit', 'flooding', session));
    const priorities = inFairOrder([...flood, job('commit', 'quiet', 'z')]).map(
      ({ data, priority }) => [data.id, priority],
    );

    expect(Object.fromEntries(priorities)).toEqual({ a: 1, b: 2, c: 3, z: 1 });
  });
});
