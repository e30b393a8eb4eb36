import type { Image } from '../images/image.js';

/** How many bottom layers belong to the operator's image, which all boxes share. */
export const ROOT_LAYERS_LABEL = 'sessionboxer.root-layers';

// overlay2 refuses the 126th layer, and a container adds two.
export const MAX_DEPTH = 100;
// A merge that leaves less room than this would soon be needed again.
const MIN_ROOM = 25;

export function rootLayersOf({ labels, layers }: Pick<Image, 'labels' | 'layers'>): number {
  const labelled = Number(labels[ROOT_LAYERS_LABEL]);
  // A rebuilt image has one layer, whatever label it has kept.
  return labelled > 0 ? Math.min(labelled, layers.length) : layers.length;
}

/** For a snapshot that is too deep, how many layers stay below a merged one. */
export function layersToKeep(boxImage: Pick<Image, 'labels' | 'layers'>): number {
  const boxLayers = boxImage.layers.length;
  return boxLayers <= MAX_DEPTH - MIN_ROOM ? boxLayers : rootLayersOf(boxImage);
}
