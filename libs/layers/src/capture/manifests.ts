import { STATE_DIRECTORY } from '../helper/program.js';
import { digestOf } from '../images/digest.js';
import type { Image } from '../images/image.js';

/**
 * Ties an image to the helper's list of its files. A snapshot's id would not do: a second attempt
 * makes another image under the same id, perhaps by a plain commit.
 */
export const MANIFEST_LABEL = 'sessionboxer.manifest';

export function manifestDirectory(container: string): string {
  return `${STATE_DIRECTORY}/manifests-${digestOf(container).slice(-32)}`;
}

/** A container that is made anew under the same name has another id, and so finds none. */
export function manifestName(containerId: string, image?: Pick<Image, 'labels'>): string {
  return digestOf(`${containerId} ${image?.labels[MANIFEST_LABEL] ?? ''}`).slice(-32);
}
