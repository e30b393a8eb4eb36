import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { parseProcStat, parsePsLine } from './process-table.js';

const stat = (name: string, state: string) =>
  `42 (${name}) ${state} 7 40 40 0 -1 4194304 101 0 0 0 0 0 0 0 20 0 1 0 9876 5566 33\n`;

describe('reading the process table', () => {
  it('is not misled by any name of a process', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'() Z1a\n') }), (name) => {
        expect(parseProcStat(stat(name, 'S'), 'boot')).toEqual({
          pid: 42,
          parent: 7,
          group: 40,
          started: 'boot/9876',
          name,
        });
      }),
      { seed: 1 },
    );
  });

  it('reads a line of ps', () => {
    expect(parsePsLine('  42     7    40 Ss   Sun Mar  1 09:05:00 2026     /My Apps/node')).toEqual(
      {
        pid: 42,
        parent: 7,
        group: 40,
        started: 'Sun Mar  1 09:05:00 2026',
        name: '/My Apps/node',
      },
    );
  });

  it('counts a zombie as ended', () => {
    expect(parseProcStat(stat('node', 'Z'), 'boot')).toBeUndefined();
    expect(parsePsLine('42 7 40 Z+ Sun Mar  1 09:05:00 2026 (node)')).toBeUndefined();
  });
});
