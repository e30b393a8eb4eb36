import { describe, expect, it } from '@jest/globals';
import { mountsUnder } from './private-engine.js';

describe('the mounts that an engine left', () => {
  it("are those inside its directory, the latest first, and not a neighbour's", () => {
    const table = [
      '/dev/sda1 / ext4 rw 0 0',
      '/dev/sda1 /my\\040home/docker/data ext4 rw 0 0',
      '/dev/sda1 /my\\040home/docker2/data ext4 rw 0 0',
      'overlay /my\\040home/docker/data/merged overlay rw 0 0',
    ].join('\n');
    expect(mountsUnder('/my home/docker', table)).toEqual([
      '/my home/docker/data/merged',
      '/my home/docker/data',
    ]);
  });
});
