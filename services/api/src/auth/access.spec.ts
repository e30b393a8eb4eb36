import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { IdentitySchema } from '@sessionboxer/contracts';
import { accessTo, bearerKeyIn, checkAccess } from './access.js';

const operator = create(IdentitySchema);
const member = create(IdentitySchema, { tenantId: 'acme' });

describe('access', () => {
  it.each([
    ['/healthz', 'anyone'],
    ['/readyz', 'anyone'],
    ['/openapi.json', 'anyone'],
    ['/v1/admin/tenants', 'operator'],
    ['/v1/sessions/:id', 'tenant'],
  ])('opens %s to %s', (route, access) => {
    expect(accessTo(route)).toBe(access);
  });

  it('asks for a key on a route that it has never heard of', () => {
    expect(accessTo('/metrics')).toBe('tenant');
  });

  it("lets each key into its own routes, and not into the other's", () => {
    const forbidden = expect.objectContaining({ kind: 'forbidden' });
    expect(() => checkAccess('tenant', member)).not.toThrow();
    expect(() => checkAccess('operator', operator)).not.toThrow();
    expect(() => checkAccess('operator', member)).toThrow(forbidden);
    expect(() => checkAccess('tenant', operator)).toThrow(forbidden);
  });

  it('reads the scheme in any case', () => {
    expect(bearerKeyIn('bearer  sbx_Key')).toBe('sbx_Key');
  });

  it.each([undefined, '', 'Bearer', 'Basic abc', 'sbx_key'])('finds no key in %p', (header) => {
    expect(() => bearerKeyIn(header)).toThrow(expect.objectContaining({ code: 'missing_key' }));
  });
});
