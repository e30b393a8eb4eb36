import { describe, expect, it } from '@jest/globals';
import { failuresIn } from './failures.js';

const test = (fullName, ...failureMessages) => ({ fullName, failureMessages });
const file = (name, status, assertionResults, message = '') => ({
  name,
  status,
  message,
  assertionResults,
});
const report = (...testResults) => JSON.stringify({ testResults });

describe('the failures of a test run', () => {
  it('name the first tests of each file that failed, with their reasons', () => {
    const tests = [test('passes'), ...['a', 'b', 'c', 'd'].map((it) => test(it, `no ${it}`))];

    expect(failuresIn(report(file('good', 'passed', []), file('bad', 'failed', tests)))).toEqual([
      'FAILED bad\na\n    no a\nb\n    no b\nc\n    no c\nand 1 more',
    ]);
  });

  it('say why a file did not load', () => {
    expect(failuresIn(report(file('bad', 'failed', [], 'No module')))).toEqual([
      'FAILED bad\n    No module',
    ]);
  });

  it('are none without a report', () => {
    expect(failuresIn(undefined)).toEqual([]);
  });
});
