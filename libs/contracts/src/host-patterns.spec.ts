import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { allowsHost, checkedHostPatterns } from './host-patterns.js';

const allows = (pattern, host, port = 443) =>
  allowsHost(checkedHostPatterns([pattern]), { host, port });

describe('an allow-list', () => {
  it.each([
    ['*', 'example.com', true],
    ['*:443', 'example.com', true],
    ['*:80', 'example.com', false],
    [' Example.COM. ', 'EXAMPLE.com.', true],
    ['example.com', 'a.example.com', false],
    ['example.com:443', 'example.com', true],
    ['example.com:4430', 'example.com', false],
    ['*.example.com', 'a.b.example.com', true],
    ['*.example.com', 'example.com', false],
    ['*.example.com', 'badexample.com', false],
    ['*.example.com', 'a.example.com.invalid', false],
    ['bücher.example', 'xn--bcher-kva.example', true],
    ['192.0.2.1', '0xc0.0.2.1', true],
    ['[2001:DB8:0::1]:443', '2001:db8::1', true],
    ['[2001:db8::443]', '2001:db8::', false],
  ])('with %j says of %s: %s', (pattern, host, verdict) => {
    expect(allows(pattern, host)).toBe(verdict);
  });

  it.each([
    '',
    'https://example.com',
    'example.com/a',
    'a.*.com',
    '*example.com',
    '*.',
    'a b',
    'a,b',
    'me@a',
    'a:0',
    'a:65536',
    '*.0.2.1',
    '::1',
  ])('refuses the pattern %j', (pattern) => {
    expect(() => checkedHostPatterns(['*', pattern])).toThrow('allowedHosts.1');
  });

  it('allows nothing when it is empty', async () => {
    await fc.assert(fc.property(fc.domain(), (host) => !allowsHost([], { host, port: 443 })));
  });
});
