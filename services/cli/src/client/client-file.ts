import { join } from 'node:path';
import { readIfPresent, writePrivate } from '@sessionboxer/provision';
import { z } from 'zod';

const clientFile = z.object({ url: z.url(), apiKey: z.string(), adminKey: z.string() });

export type ClientFile = z.output<typeof clientFile>;

/** A damaged file counts as none: the next `up` writes it again. */
export function readClientFile(home: string): ClientFile | undefined {
  const text = readIfPresent(clientFilePath(home));
  try {
    return clientFile.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

export function writeClientFile(home: string, content: ClientFile): void {
  writePrivate(clientFilePath(home), `${JSON.stringify(content, null, 2)}\n`);
}

export function clientFilePath(home: string): string {
  return join(home, 'client.json');
}
