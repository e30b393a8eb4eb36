import { type Docker, withDeadline } from '@sessionboxer/docker';
import type { LayersOptions } from '../model.js';
import { removeIfUnused } from './image.js';
import { removeContainer, SCRATCH_LABEL } from './scratch.js';

/** Holds images that have no place yet. The domain is reserved, so nothing is pulled from it. */
export const SCRATCH_REPOSITORY = 'sessionboxer.invalid/scratch';

// An image is nameless for a moment while it is loaded.
const NAMELESS_GRACE_S = 5;
const ABANDONED_AFTER_S = 6 * 3600;

/** Removes images that a restack had to leave to a container, and what dead workers left. */
export async function removeLeftovers(
  docker: Docker,
  { name, labels }: LayersOptions,
  namelessGraceS = NAMELESS_GRACE_S,
): Promise<void> {
  const label = Object.entries(labels).map((pair) => pair.join('='));
  if (label.length === 0) return;
  const olderThan = (ageS: number) => (it: { Created: number }) =>
    ageS === 0 || it.Created < Date.now() / 1000 - ageS;
  const [containers, scratch, nameless] = await withDeadline(
    Promise.all([
      docker.listContainers({ all: true, filters: { label: [`${SCRATCH_LABEL}=${name}`] } }),
      docker.listImages({ filters: { label, reference: [SCRATCH_REPOSITORY] } }),
      docker.listImages({ filters: { label, dangling: ['true'] } }),
    ]),
  );
  for (const { Id } of containers.filter(olderThan(ABANDONED_AFTER_S))) {
    await removeContainer(docker.getContainer(Id));
  }
  const references = [
    ...scratch
      .filter(olderThan(ABANDONED_AFTER_S))
      .flatMap(({ RepoTags }) => RepoTags ?? [])
      .filter((tag) => tag.startsWith(`${SCRATCH_REPOSITORY}:`)),
    ...nameless.filter(olderThan(namelessGraceS)).map(({ Id }) => Id),
  ];
  for (const reference of references) await removeIfUnused(docker, reference);
}
