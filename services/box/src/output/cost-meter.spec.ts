import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { describe, expect, it } from '@jest/globals';

import { lastCostIn } from '../agent/claude-saved-cost.js';
import { CostMeter } from './cost-meter.js';

describe('the cost meter', () => {
  it('counts from what was saved, and from nothing when the total falls', () => {
    const meter = new CostMeter();
    meter.startFrom(4);
    expect([5, 5, 8, 2, 3].map((total) => meter.riseTo(total))).toEqual([1, 0, 3, 2, 1]);
  });

  it.each([0, 1024 * 1024 - 30, 3_000_000])(
    "finds the last total in Claude Code's log, %i bytes before its end",
    async (bytesAfter) => {
      const saved = (totalCostUSD) => JSON.stringify({ type: 'cost-state', totalCostUSD });
      const quoted = JSON.stringify(saved(9)).slice(0, bytesAfter).padEnd(bytesAfter);
      const folder = await mkdtemp(join(tmpdir(), 'cost-'));
      try {
        await writeFile(join(folder, 'log'), [saved(1), saved(2), quoted].join('\n'));
        expect(await lastCostIn(join(folder, 'log'))).toBe(2);
      } finally {
        await rm(folder, { recursive: true });
      }
    },
  );
});
