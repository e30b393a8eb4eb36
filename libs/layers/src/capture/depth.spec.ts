import { describe, expect, it } from '@jest/globals';
import { layersToKeep, ROOT_LAYERS_LABEL, rootLayersOf } from './depth.js';

const image = (depth: number, rootLayers?: number) => ({
  layers: Array.from({ length: depth }, String),
  labels: Object.fromEntries(rootLayers ? [[ROOT_LAYERS_LABEL, String(rootLayers)]] : []),
});

describe('a snapshot that is too deep', () => {
  it('keeps the box’s own image while that leaves room', () => {
    expect(layersToKeep(image(40, 3))).toBe(40);
  });

  it('keeps only the operator’s image once forks of forks have used the room', () => {
    expect(layersToKeep(image(90, 3))).toBe(3);
  });

  it('counts all of an unlabelled image as the root, and no more than a rebuilt one has', () => {
    expect([rootLayersOf(image(7)), rootLayersOf(image(1, 3))]).toEqual([7, 1]);
  });
});
