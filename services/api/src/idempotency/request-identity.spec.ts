import { randomUUID } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { fingerprintOf, requestIdFor } from './request-identity.js';

const scope = { installation: 'home', tenantId: randomUUID() };

function fingerprint(body: unknown, url = '/v1/sessions'): string {
  return fingerprintOf('POST', url, body).toString('hex');
}

describe('a request id', () => {
  it('is the same only for the same key, tenant and installation', () => {
    const ids = [
      requestIdFor(scope, 'key'),
      requestIdFor(scope, 'other'),
      requestIdFor({ ...scope, tenantId: randomUUID() }, 'key'),
      requestIdFor({ ...scope, installation: 'work' }, 'key'),
    ];
    expect(new Set(ids).size).toBe(ids.length);
    expect(ids[0]).toBe(requestIdFor(scope, 'key'));
  });

  it.each([0, 256])('is refused for a key of %i characters', (length) => {
    expect(() => requestIdFor(scope, 'k'.repeat(length))).toThrow('Idempotency-Key');
  });
});

describe('a fingerprint', () => {
  it('ignores the order of members', async () => {
    await fc.assert(
      fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (options) => {
        const reversed = Object.fromEntries(Object.entries(options).toReversed());
        expect(fingerprint({ options: reversed })).toBe(fingerprint({ options }));
      }),
    );
  });

  it('tells other bodies and paths apart', () => {
    const bodies = [
      {},
      [],
      { a: 1 },
      { a: '1' },
      { a: [1, 2] },
      { a: [2, 1] },
      { a: 1, b: 2 },
      { 'a":1,"b': 2 },
    ];
    const all = [...bodies.map((body) => fingerprint(body)), fingerprint({}, '/v1/other')];
    expect(new Set(all).size).toBe(all.length);
  });

  it('is made even of a body that is nested deeper than the stack', () => {
    expect(fingerprint(JSON.parse('['.repeat(100_000) + ']'.repeat(100_000)))).toHaveLength(64);
  });
});
