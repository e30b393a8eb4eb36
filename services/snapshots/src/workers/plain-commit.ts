import { type Docker, NOT_FOUND, unless, withDeadline } from '@sessionboxer/docker';
import { filterTopLayer, type LayerFilter } from '@sessionboxer/layers';
import { z } from 'zod';

const COMMIT_DEADLINE_MS = 30 * 60_000;

const made = z.object({ Id: z.string() });
const history = z.array(z.object({ Size: z.number() }));

/**
 * A box that is found paused was left so by a worker that died. If that one's own commit is still
 * going on, it lets the box run in the middle of this one, which then gives nothing.
 */
export async function plainCommit(
  docker: Docker,
  name: string,
  place: { repo: string; tag: string },
  filter?: LayerFilter,
): Promise<{ sizeBytes?: number; pausedMs: number } | undefined> {
  const container = docker.getContainer(name);
  const { State } = await withDeadline(container.inspect());
  const startedAt = performance.now();
  // Without a name, so that a commit which outlives its worker replaces no snapshot. The box's own
  // command is in the kit, which no snapshot holds.
  const committing: Promise<unknown> = container.commit({ changes: 'CMD ["/bin/sh"]' });
  const { Id } = made.parse(await withDeadline(committing, COMMIT_DEADLINE_MS));
  const image = docker.getImage(Id);
  if (State.Paused) {
    if (!(await withDeadline(container.inspect())).State.Paused) {
      await withDeadline(image.remove());
      return undefined;
    }
    await withDeadline(container.unpause());
  }
  const pausedMs = State.Running ? Math.round(performance.now() - startedAt) : 0;
  const reference = `${place.repo}:${place.tag}`;
  await withDeadline(docker.getImage(reference).remove()).catch(unless(NOT_FOUND));
  const isRemade = filter && (await filterTopLayer(docker, Id, reference, filter));
  if (!isRemade) await withDeadline(image.tag(place));
  const [top] = history.parse(await withDeadline(docker.getImage(reference).history()));
  return { sizeBytes: top?.Size, pausedMs };
}
