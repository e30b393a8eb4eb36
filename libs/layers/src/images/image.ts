import { CONFLICT, type Docker, NOT_FOUND, unless, withDeadline } from '@sessionboxer/docker';
import { z } from 'zod';

const inspected = z
  .object({
    Id: z.string(),
    RepoTags: z.array(z.string()).nullish(),
    Architecture: z.string(),
    Variant: z.string().optional(),
    Os: z.string(),
    Config: z.looseObject({ Labels: z.record(z.string(), z.string()).nullish() }).nullish(),
    RootFS: z.object({ Layers: z.array(z.string()).nullish() }),
    GraphDriver: z.object({ Data: z.record(z.string(), z.string()).nullish() }).nullish(),
  })
  .transform((image) => ({
    id: image.Id,
    tags: image.RepoTags ?? [],
    platform: { architecture: image.Architecture, variant: image.Variant, os: image.Os },
    settings: image.Config ?? {},
    labels: image.Config?.Labels ?? {},
    /** The digests of the layers' archives, bottom first. */
    layers: image.RootFS.Layers ?? [],
    driverData: image.GraphDriver?.Data ?? {},
  }));

export type Image = z.infer<typeof inspected>;

export async function inspectImage(docker: Docker, reference: string): Promise<Image> {
  return inspected.parse(await withDeadline(docker.getImage(reference).inspect()));
}

/** Docker refuses while a container or another image needs it. */
export async function removeIfUnused(docker: Docker, reference: string): Promise<void> {
  await withDeadline(docker.getImage(reference).remove()).catch(unless(NOT_FOUND, CONFLICT));
}

export async function tagImage(docker: Docker, { id }: Image, reference: string): Promise<void> {
  const split = reference.lastIndexOf(':');
  const name = { repo: reference.slice(0, split), tag: reference.slice(split + 1) };
  await withDeadline(docker.getImage(id).tag(name));
}

export function hasSameLayers(one: Image, other: Image): boolean {
  return one.layers.length === other.layers.length && liesOn(one, other);
}

export function liesOn(image: Image, base: Image): boolean {
  return base.layers.every((layer, index) => image.layers[index] === layer);
}

/** The config of an image that has these layers, and is otherwise like `model`. */
export function configOf(model: Image, layers: readonly string[]): string {
  const created = new Date().toISOString();
  return JSON.stringify({
    ...model.platform,
    created,
    config: { ...model.settings, Labels: model.labels },
    rootfs: { type: 'layers', diff_ids: layers },
    // Docker pairs history with layers by position, also to give the size of a later commit.
    history: layers.map(() => ({ created })),
  });
}
