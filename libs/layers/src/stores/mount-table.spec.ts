import { describe, expect, it } from '@jest/globals';
import { findOverlayMount } from './mount-table.js';

const line = (point: string, options: string) =>
  `89 62 0:44 / ${point} rw,relatime master:4 - overlay overlay rw,${options},workdir=/w`;
const at = (wanted: string) => (point: string) => point === wanted;

describe('a mount table', () => {
  it('gives the wanted mount’s layers bottom first, with spaces restored', () => {
    const table = [
      '20 1 8:1 / /box rw - ext4 /dev/sda1 rw',
      line('/other', 'lowerdir=/s/9/fs,upperdir=/s/10/fs'),
      line('/box', 'lowerdir=/my\\040s/2/fs:/my\\040s/1/fs,upperdir=/my\\040s/3/fs'),
    ].join('\n');
    expect(findOverlayMount(table, at('/box'))).toEqual({
      upper: '/my s/3/fs',
      lowers: ['/my s/1/fs', '/my s/2/fs'],
    });
  });

  it.each(['lowerdir=2/fs:1/fs', 'lowerdir+=/s/2/fs,lowerdir+=/s/1/fs'])('reads %s', (lowers) => {
    const table = line('/', `${lowers},upperdir=/s/3/fs`);
    expect(findOverlayMount(table, at('/'))?.lowers).toEqual(['/s/1/fs', '/s/2/fs']);
  });

  it('passes over a read-only view', () => {
    expect(findOverlayMount(line('/', 'lowerdir=/s/2/fs:/s/1/fs'), at('/'))).toBeUndefined();
  });
});
