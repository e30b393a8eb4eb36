import { describe, expect, it } from '@jest/globals';
import { parseVersion } from './programs.js';

describe("a program's version", () => {
  it.each([
    ['postgres (PostgreSQL) 15.18 (Debian 15.18-0+deb12u1)', 15, 18],
    ['postgres (PostgreSQL) 19beta1', 19, 0],
    ['Redis server v=7.0.15 sha=00000000:0 malloc=jemalloc-5.3.0 bits=64', 7, 0],
    ['openjdk 21 2023-09-19\nOpenJDK Runtime Environment (build 21+35)', 21, 0],
  ])('is read from %j', (text, major, minor) => {
    expect(parseVersion(text)).toEqual({ major, minor });
  });

  it('is unknown without a number', () => {
    expect(parseVersion('Unable to locate a Java Runtime.')).toBeUndefined();
  });
});
