import { describe, expect, it } from '@jest/globals';
import { namesOfRun } from './docker-leftovers.js';

describe("a test run's Docker objects", () => {
  it('are only those whose installation starts with its id', () => {
    const listing = ['ours abcd1234one', 'theirs xabcd1234', 'abcd1234 other', 'unlabelled', ''];
    expect(namesOfRun('abcd1234', listing.join('\n'))).toEqual(['ours']);
  });
});
