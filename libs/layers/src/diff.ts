import { z } from 'zod';
import { ImagesChanged } from './errors.js';
import type { Host } from './host.js';
import { bothStacks, Directories } from './images/directories.js';
import { inspectImage } from './images/image.js';
import type { Change } from './model.js';

const changeKind = z.enum(['added', 'changed', 'removed']);

export async function* diff(host: Host, from: string, to: string): AsyncGenerator<Change> {
  const [older, newer] = await Promise.all([
    inspectImage(host.docker, from),
    inspectImage(host.docker, to),
  ]);
  // A process of its own, since the reader may stop at any point.
  const conversation = await host.helper.open();
  try {
    const directories = new Directories(host.store);
    const after = await directories.of(conversation, newer);
    const before = await directories.of(conversation, older);
    for await (const { kind, text } of conversation.follow('diff', ...bothStacks(before, after))) {
      const isDirectory = text.endsWith('/');
      yield {
        path: isDirectory ? text.slice(0, -1) : text,
        kind: changeKind.parse(kind),
        isDirectory,
      };
    }
    // A layer that was removed meanwhile would have passed for an empty one.
    const now = await Promise.all([from, to].map((it) => inspectImage(host.docker, it)));
    if (now[0]?.id !== older.id || now[1]?.id !== newer.id) throw new ImagesChanged();
  } finally {
    conversation.close();
  }
}
