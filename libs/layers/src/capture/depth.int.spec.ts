import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { requiredSetting } from '@sessionboxer/testing';
import { Workshop } from '../testing/workshop.js';

const LONG_TIMEOUT_MS = 30 * 60_000;

describe('a chain of layers', () => {
  const workshop = new Workshop(
    requiredSetting('DOCKER_HOST'),
    requiredSetting('SESSIONBOXER_BOX_IMAGE'),
  );
  beforeAll(() => workshop.open());
  afterAll(() => workshop.close());

  it(
    'has no limit on snapshots of one box',
    async () => {
      const box = await workshop.box();
      const turns = 300;
      for (let turn = 1; turn <= turns; turn++) {
        await box.sh(`echo ${turn} > turn; touch turn-${turn}`);
        expect((await box.snapshot()).keptLayers).toBeLessThan(100);
      }
      const deepest = box.snapshots.find(({ keptLayers }) => keptLayers === 99)!;
      expect(await workshop.restore(deepest)).toHaveProperty(['/t/turn-76']);
      expect(await workshop.inFork(box.snapshots[0]!, (fork) => fork.sh('cat turn'))).toBe('1\n');
      expect(await workshop.restore(box.snapshots.at(-1)!)).toEqual(await box.tree());

      // Each fork of a fork starts deeper, until only the operator's image can be kept.
      let origin = deepest;
      for (let generation = 1; generation <= 150; generation++) {
        origin = await workshop.inFork(origin, async (fork) => {
          await fork.sh(`echo ${generation} >> generations`);
          return fork.snapshot();
        });
        expect(origin.keptLayers).toBeLessThan(100);
      }
      const generations = await workshop.inFork(origin, (fork) => fork.sh('wc -l < generations'));
      expect(Number(generations)).toBe(150);
    },
    LONG_TIMEOUT_MS,
  );
});
