import { describe, expect, it } from '@jest/globals';
import { checkedPieces } from './checked-pieces.js';

const head = (value) => ({ case: 'head', value: { bases: [], ...value } });
const content = (bytes) => ({ case: 'content', value: new Uint8Array(bytes) });
const complete = { case: 'complete', value: true };
const check = (pieces) => Array.fromAsync(checkedPieces(pieces.map((piece) => ({ piece }))));

describe('what a box sends as a download', () => {
  it('passes when it is whole', async () => {
    expect(await check([head({ sizeBytes: 3 }), content(1), content(2), complete])).toHaveLength(3);
  });

  it.each([
    ['has no head', [content(1), complete]],
    ['has two heads', [head({}), head({}), complete]],
    ['stops early', [head({}), content(1)]],
    ['is shorter than it said', [head({ sizeBytes: 2 }), content(1), complete]],
    ['is longer than it said', [head({ sizeBytes: 2 }), content(3), complete]],
    ['is empty pieces', [head({}), content(0), complete]],
    ['has no sound size', [head({ sizeBytes: -1 }), complete]],
    ['would add a header', [head({ bases: ['a\r\nset-cookie: a'] }), complete]],
  ])('fails when it %s', async (_what, pieces) => {
    await expect(check(pieces)).rejects.toThrow('broke off');
  });
});
