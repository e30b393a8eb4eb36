import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { Sealer } from './sealer.js';

const sealer = new Sealer('master key', 'vault');
const plain = Buffer.from('made-up token');

describe('a sealed value', () => {
  it('opens to what was sealed', async () => {
    await fc.assert(
      fc.property(fc.uint8Array(), fc.string(), (bytes, place) =>
        sealer.open(sealer.seal(bytes, place), place).equals(bytes),
      ),
    );
  });

  it('shows neither its content nor that two are the same', () => {
    const [one, other] = [sealer.seal(plain, 'here'), sealer.seal(plain, 'here')];

    expect([one.includes(plain), one.equals(other)]).toEqual([false, false]);
  });

  it('does not open in another place, for another purpose or with another key', () => {
    const sealed = sealer.seal(plain, 'here');

    expect(() => sealer.open(sealed, 'there')).toThrow();
    expect(() => new Sealer('master key', 'other').open(sealed, 'here')).toThrow('another key');
    expect(() => new Sealer('other key', 'vault').open(sealed, 'here')).toThrow('another key');
  });

  it('does not open with any byte changed', () => {
    const sealed = sealer.seal(plain, 'here');

    for (const [index, byte] of sealed.entries()) {
      expect(() => sealer.open(Buffer.from(sealed.with(index, byte ^ 1)), 'here')).toThrow();
    }
  });
});
