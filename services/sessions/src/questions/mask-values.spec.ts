import { describe, expect, it } from '@jest/globals';
import { maskValues } from './mask-values.js';

describe('an answer', () => {
  it('has each of its texts masked', () => {
    const values = { one: 'a key', many: ['key', 'other'], count: 3, sure: true };

    expect(maskValues(values, (text) => text.replace('key', '***'))).toEqual({
      ...values,
      one: 'a ***',
      many: ['***', 'other'],
    });
  });
});
