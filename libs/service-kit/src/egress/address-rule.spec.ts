import { describe, expect, it } from '@jest/globals';
import { isPublic, judge } from './address-rule.js';

describe('a public address', () => {
  it.each(['1.2.3.4', '172.32.0.1', '2a00::1', '::ffff:1.2.3.4'])('is %s', (address) => {
    expect(isPublic(address)).toBe(true);
  });

  it.each([
    ...['0.0.0.0', '10.0.0.1', '100.64.0.1', '127.9.9.9', '169.254.0.1', '172.16.0.1', '192.0.0.1'],
    ...['192.168.0.1', '198.18.0.1', '224.0.0.1', '240.0.0.1', '255.255.255.255'],
    ...['::', '::1', 'fe80::1', 'fec0::1', 'fd00::1', 'ff02::1', '2001:db8::1'],
    // IPv6 that leads to IPv4.
    ...[
      '::ffff:10.0.0.1',
      '::10.0.0.1',
      '::a00:1',
      '64:ff9b::a00:1',
      '64:ff9b:1::1',
      '2002:a00:1::',
      '2001::1',
    ],
  ])('is not %s', (address) => {
    expect(isPublic(address)).toBe(false);
  });
});

describe('a box', () => {
  const rules = {
    controlPlane: [
      { host: '127.0.0.1', port: 4000 },
      { host: '1.2.3.4', port: 443 },
    ],
    allowedPrivate: [
      { host: 'git.internal', port: 443 },
      { host: '10.0.0.5', port: 80 },
      { host: '127.0.0.1', port: 4000 },
    ],
  };

  it.each([
    ['allowed', 'example.com', 443, '1.2.3.5'],
    ['allowed', 'git.internal', 443, '10.0.0.1'],
    ['allowed', 'GIT.internal.', 443, '10.0.0.1'],
    ['allowed', 'any.name', 80, '::ffff:10.0.0.5'],
    ['not_public', 'git.internal', 22, '10.0.0.1'],
    ['not_public', 'example.com', 443, '10.0.0.1'],
    ['control_plane', 'alias.example.com', 443, '1.2.3.4'],
    ['control_plane', '127.0.0.1', 4000, '127.0.0.1'],
    ['control_plane', '0.0.0.0', 4000, '0.0.0.0'],
    ['control_plane', 'localhost', 4000, '::1'],
  ])('gets the verdict %s for %s:%i at %s', (verdict, host, port, address) => {
    expect(judge({ host, port }, address, rules)).toBe(verdict);
  });
});
