import { describe, expect, it } from '@jest/globals';
import { preferredWaitSeconds } from './prefer.js';

describe('the Prefer header', () => {
  it.each([
    ['wait=10', 10],
    ['wait=0', 0],
    ['respond-async, WAIT = "7"; note, return=minimal', 7],
    ['wait=3, wait=9', 3],
    ['wait=121', 120],
    [`wait=${'9'.repeat(30)}`, 120],
  ])('%s waits %i seconds', (header, seconds) => {
    expect(preferredWaitSeconds(header)).toBe(seconds);
  });

  it.each([undefined, '', 'wait', 'wait=-1', 'wait=1.5', 'await=5', 'other; wait=5'])(
    '%p asks for no wait',
    (header) => {
      expect(preferredWaitSeconds(header)).toBeUndefined();
    },
  );
});
