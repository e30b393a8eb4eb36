import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { reference, REFERENCE_FILE } from './reference.js';

describe('the reference of the tools', () => {
  it('is what `npm run docs` writes', () => {
    expect(readFileSync(REFERENCE_FILE, 'utf8')).toBe(reference());
  });
});
