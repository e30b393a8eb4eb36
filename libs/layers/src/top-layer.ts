import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Docker, withDeadline } from '@sessionboxer/docker';
import { z } from 'zod';
import { archiveEnd, archiveFile, archiveHeader, archivePadding } from './images/archive.js';
import { Digester } from './images/digest.js';
import { loadImage } from './images/load.js';
import { SavedImage } from './images/saved-image.js';
import type { LayerFilter } from './model.js';

const manifests = z.tuple([z.object({ Config: z.string(), Layers: z.array(z.string()) })]);
const imageConfig = z.looseObject({ rootfs: z.looseObject({ diff_ids: z.array(z.string()) }) });

/**
 * Passes the top layer of a plain commit through the filter. If that changes it, the answer is true,
 * and the result stands under `reference`. The commit itself is left only if the answer is false.
 */
export async function filterTopLayer(
  docker: Docker,
  imageId: string,
  reference: string,
  filter: LayerFilter,
): Promise<boolean> {
  let isKept = false;
  try {
    // Docker hands out a layer only with all the others.
    await using saved = await SavedImage.of(docker, imageId);
    const archive = await filteredImage(saved, reference, filter);
    if (archive) await loadImage(docker, reference, archive);
    isKept = !archive;
    return !isKept;
  } finally {
    if (!isKept) await withDeadline(docker.getImage(imageId).remove({ noprune: true }));
  }
}

/** An archive to load, or nothing if the filter changes nothing. */
async function filteredImage(
  saved: SavedImage,
  reference: string,
  filter: LayerFilter,
): Promise<AsyncIterable<Buffer> | undefined> {
  const [{ Config, Layers }] = manifests.parse(await saved.readJson('manifest.json'));
  const config = imageConfig.parse(await saved.readJson(Config));
  const [lower, top = ''] = [Layers.slice(0, -1), Layers.at(-1)];
  const filtered = new Digester();
  await pipeline(
    filtered.pass(filter(saved.readLayer(top))),
    new Writable({ write: (_chunk, _encoding, done) => done() }),
  );
  if (filtered.digest === config.rootfs.diff_ids.at(-1)) return undefined;

  const rootfs = { ...config.rootfs, diff_ids: config.rootfs.diff_ids.with(-1, filtered.digest) };
  async function* archive(): AsyncGenerator<Buffer> {
    for (const [index, path] of lower.entries()) {
      yield* member(`${index}.tar`, saved.sizeOf(path), saved.read(path));
    }
    yield* member(`${lower.length}.tar`, filtered.size, filter(saved.readLayer(top)));
    const names = Layers.map((_path, index) => `${index}.tar`);
    const manifest = [{ Config: 'config.json', RepoTags: [reference], Layers: names }];
    yield archiveFile('config.json', JSON.stringify({ ...config, rootfs }));
    yield archiveFile('manifest.json', JSON.stringify(manifest));
    yield archiveEnd();
  }
  return archive();
}

async function* member(
  path: string,
  size: number,
  content: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  yield archiveHeader(path, size);
  yield* content;
  yield archivePadding(size);
}
