import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import { withoutToken } from './without-token.js';

describe("a provider's refusal", () => {
  it('loses the token and nothing else, wherever it is split', async () => {
    const body = Buffer.from('Clé made-up-key refusée: made-up-key');
    for (let cut = 0; cut <= body.length; cut++) {
      const pieces = Readable.from([body.subarray(0, cut), body.subarray(cut)]);
      expect(await text(withoutToken(pieces, 'made-up-key'))).toBe(
        'Clé *********** refusée: ***********',
      );
    }
  });
});
