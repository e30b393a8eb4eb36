import { describe, expect, it } from '@jest/globals';
import { tidied } from '../tidied.js';
import { onlyWith } from './ids.js';
import { inUnits, printable, table } from './output.js';

describe('the command line', () => {
  it('prints nothing that drives a terminal', () => {
    expect(printable('\x1b[2Ja\x1b]0;title\x07\rb\x9b\x08\n\té')).toBe('ab\n\té');
  });

  it('lines up a table, and rounds sizes', () => {
    expect(
      table([
        ['ID', 'DISK'],
        ['abc', inUnits(1_499_999)],
        ['d', inUnits(0)],
      ]),
    ).toBe('ID   DISK\nabc  1 MB\nd    0 B');
  });

  it.each(['key', '\uFEFFkey\r\n', ' "key" \n', "'key'"])('takes %j for the key', (pasted) => {
    expect(tidied(pasted)).toBe('key');
  });

  it('takes the start of an id only if one thing has it', () => {
    const find = (start) => onlyWith(start, [{ id: 'ab1' }, { id: 'ab2' }], 'session', 'ls');

    expect(find(' AB1').id).toBe('ab1');
    expect(() => find('ab')).toThrow('2 ids start');
    expect(() => find('c')).toThrow('No session');
    expect(() => find('')).toThrow('Give the id');
  });
});
