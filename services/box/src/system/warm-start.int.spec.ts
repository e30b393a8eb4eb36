import { afterEach, describe, expect, it } from '@jest/globals';

import { TestBox } from '../testing/test-box.js';

afterEach(() => TestBox.removeAll());

describe("the kit's startup snapshots", () => {
  it.each([true, false])('are used if they are there (%s)', async (isWarm) => {
    const box = await TestBox.create({ isWarm });
    await box.boot();

    const { text } = await box.play("$ pgrep -af '^\\S+node .*daemon.cjs'");

    expect(text).toContain('daemon.cjs');
    expect(text.includes('--snapshot-blob')).toBe(isWarm);
  });

  it('give no two boots the same random numbers', async () => {
    const [one, other] = [await TestBox.ready(), await TestBox.ready()];

    expect(one.link.bootId).not.toBe(other.link.bootId);
  });
});
