import { describe, expect, it } from '@jest/globals';
import { tallyOf } from './tally.js';

const report = (numPassedTests: number, numFailedTests: number, numRuntimeErrorTestSuites = 0) =>
  JSON.stringify({ numPassedTests, numFailedTests, numRuntimeErrorTestSuites });

describe('the tally of a test run', () => {
  it("repeats Jest's counts", () => {
    expect(tallyOf(report(7, 0), true)).toEqual({ passed: 7, failed: 0 });
    expect(tallyOf(report(5, 2), false)).toEqual({ passed: 5, failed: 2 });
  });

  it('counts each file that did not load as a failure', () => {
    expect(tallyOf(report(5, 1, 2), false)).toEqual({ passed: 5, failed: 3 });
  });

  it('never shows a Jest that failed as free of failures', () => {
    expect(tallyOf(report(5, 0), false)).toEqual({ passed: 5, failed: 1 });
    expect(tallyOf(undefined, false)).toEqual({ passed: 0, failed: 1 });
  });
});
