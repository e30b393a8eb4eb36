import { describe, expect, it } from '@jest/globals';
import { Role } from '@sessionboxer/contracts';
import { accessTo, bearerKeyIn, checkAccess } from './access.js';

const IDENTITIES = {
  operator: { role: Role.UNSPECIFIED },
  viewer: { tenantId: 'acme', role: Role.VIEWER },
  member: { tenantId: 'acme', role: Role.MEMBER },
  owner: { tenantId: 'acme', role: Role.OWNER },
};

describe('access', () => {
  it.each([
    ['/healthz', 'anyone', 'anyone'],
    ['/auth/login', 'anyone', 'anyone'],
    ['/v1/admin/tenants', 'operator', 'operator'],
    ['/v1/sessions/:id', 'viewer', 'member'],
    ['/v1/settings', 'viewer', 'owner'],
    ['/v1/keys/:id', 'viewer', 'viewer'],
    ['/v1/audit', 'owner', 'owner'],
    ['/one/that/it/has/never/heard/of', 'viewer', 'owner'],
  ])('lets %s be read by %s, and changed by %s', (route, toRead, toChange) => {
    expect([accessTo('GET', route), accessTo('POST', route)]).toEqual([toRead, toChange]);
  });

  it.each([
    ['keyholder', ['operator', 'viewer', 'member', 'owner']],
    ['operator', ['operator']],
    ['viewer', ['viewer', 'member', 'owner']],
    ['member', ['member', 'owner']],
    ['owner', ['owner']],
  ])('of "%s" lets in %j', (access, expected) => {
    const passes = (name) => {
      try {
        checkAccess(access, IDENTITIES[name]);
        return true;
      } catch (refusal) {
        return refusal.kind !== 'forbidden';
      }
    };

    expect(Object.keys(IDENTITIES).filter(passes)).toEqual(expected);
  });

  it('reads the scheme in any case', () => {
    expect(bearerKeyIn('bearer  sbx_Key')).toBe('sbx_Key');
  });

  it.each([undefined, '', 'Bearer', 'Basic abc', 'sbx_key'])('finds no key in %p', (header) => {
    expect(() => bearerKeyIn(header)).toThrow(expect.objectContaining({ code: 'missing_key' }));
  });
});
