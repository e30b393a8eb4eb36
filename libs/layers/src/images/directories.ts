import type { Conversation, Request } from '../helper/conversation.js';
import type { Store } from '../stores/store.js';
import { type Image, liesOn } from './image.js';

/** Finds layers' directories for one job. An image that lies below a known one costs nothing. */
export class Directories {
  private readonly known: { image: Image; directories: string[] }[] = [];

  constructor(private readonly store: Store) {}

  /** Bottom first. */
  async of(helper: Conversation, image: Image): Promise<string[]> {
    const above = this.known.find((it) => liesOn(it.image, image));
    if (above) return above.directories.slice(0, image.layers.length);
    const directories = await this.store.layerDirectories(helper, image);
    this.known.push({ image, directories });
    return directories;
  }
}

/** The fields of a request about two images. */
export function bothStacks(before: readonly string[], after: readonly string[]): Request {
  return [before.length, ...before, ...after];
}
