import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { afterAll, describe, expect, it } from '@jest/globals';

import { countMemoryKills } from './memory-kills.js';

const folder = mkdtempSync(join(tmpdir(), 'cgroup-'));
const missing = join(folder, 'missing');

afterAll(() => rmSync(folder, { recursive: true }));

describe('memory kills', () => {
  it.each([
    ['v1', 'oom_kill_disable 0\nunder_oom 0\noom_kill 2\n'],
    ['v2', 'low 0\nhigh 0\nmax 9\noom 3\noom_kill 2\noom_group_kill 0\n'],
  ])('are read from cgroup %s', (version, content) => {
    writeFileSync(join(folder, version), content);
    expect(countMemoryKills([missing, join(folder, version)])).toBe(2);
  });

  it('are none where the kernel does not say', () => {
    expect(countMemoryKills([missing])).toBe(0);
  });
});
