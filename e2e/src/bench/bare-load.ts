// What Docker alone needs to take in a layer, which every snapshot needs too.
import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { boxOf, docker } from '../harness/docker.js';
import { removeImage } from './gauges.js';
import { timed } from './report.js';

interface Archive {
  readonly name: string;
  readonly bytes: Buffer;
}

/** An image of a box's directory, as `docker save` gives it. The host keeps nothing of it. */
export async function finishedArchive(session: { id: string }, path: string): Promise<Archive> {
  const name = `sessionboxer-bench-${randomUUID()}`;
  const files = await (await boxOf(session)).getArchive({ path });
  await text(await docker.importImage(files, { repo: name }));
  const bytes = await buffer(await docker.getImage(name).get());
  await removeImage(name);
  return { name, bytes };
}

export async function bareLoadMs({ name, bytes }: Archive): Promise<number> {
  const [, ms] = await timed(() =>
    docker.loadImage(Readable.from(bytes), { quiet: true }).then(text),
  );
  // This fails if the load did.
  await removeImage(name);
  return ms;
}
