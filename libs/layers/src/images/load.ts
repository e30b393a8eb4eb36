import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { type Docker, reasonOf, withDeadline } from '@sessionboxer/docker';
import { z } from 'zod';
import { removeIfUnused } from './image.js';

const LOAD_DEADLINE_MS = 60 * 60_000;
const SUCCESS = 'Loaded image';

const message = z.object({
  stream: z.string().optional(),
  error: z.string().optional(),
  errorDetail: z.object({ message: z.string().optional() }).optional(),
});

/** Docker answers 200 first. The containerd store even reports a failed unpack as plain text. */
export function loadProblem(body: string): string | undefined {
  const texts = body
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map((line) => message.parse(JSON.parse(line)))
    .flatMap(({ stream, error, errorDetail }) => errorDetail?.message ?? error ?? stream ?? []);
  const problem = texts.find((line) => /^error/i.test(line)) ?? texts.at(-1) ?? 'no answer';
  return problem.startsWith(SUCCESS) ? undefined : problem.trim();
}

export async function loadImage(
  docker: Docker,
  reference: string,
  archive: AsyncIterable<Buffer>,
): Promise<void> {
  const source = Readable.from(archive, { objectMode: false });
  const loading = docker.loadImage(source, { quiet: true }).then(text);
  const problem = await withDeadline(loading, LOAD_DEADLINE_MS).then(loadProblem, reasonOf);
  const sourceError = source.errored;
  source.destroy();
  if (problem === undefined) return;
  if (sourceError) throw sourceError;
  await removeIfUnused(docker, reference);
  throw new Error(`Docker could not load the snapshot: ${problem}`);
}
