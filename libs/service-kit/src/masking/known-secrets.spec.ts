import { describe, expect, it } from '@jest/globals';
import { learnSecrets, recallSecrets } from './known-secrets.js';

describe("a tenant's secrets", () => {
  it('are recalled only under the stamp that they were learnt with', () => {
    const learnt = learnSecrets('one', { values: ['made-up-1'], vaultStamp: 'first' });

    expect(recallSecrets('one', 'first')).toBe(learnt);
    expect(recallSecrets('one', 'second')).toBeUndefined();
    expect(recallSecrets('another', 'first')).toBeUndefined();
  });

  it.each([undefined, ''])('are never recalled without one (%j)', (vaultStamp) => {
    learnSecrets('one', { values: ['made-up-1'], vaultStamp });

    expect(recallSecrets('one', vaultStamp)).toBeUndefined();
  });
});
