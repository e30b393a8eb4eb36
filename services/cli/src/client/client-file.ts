import { join } from 'node:path';
import { readIfPresent, writePrivate } from '@sessionboxer/provision';
import { z } from 'zod';

const login = z.object({ url: z.string().trim().pipe(z.url()), apiKey: z.string().trim() });
const clientFile = login.extend({ adminKey: z.string() });

export type Login = z.output<typeof login>;
export type ClientFile = z.output<typeof clientFile>;

/** What `up` has written. A damaged file counts as none: the next `up` writes it again. */
export function readClientFile(home: string): ClientFile | undefined {
  return read(clientFilePath(home), clientFile);
}

export function writeClientFile(home: string, content: ClientFile): void {
  write(clientFilePath(home), content);
}

export function clientFilePath(home: string): string {
  return join(home, 'client.json');
}

/** Of either file. */
export function readLogin(path: string): Login | undefined {
  return read(path, login);
}

export function writeLogin(home: string, content: Login): void {
  write(loginPath(home), content);
}

export function loginPath(home: string): string {
  return join(home, 'login.json');
}

function read<Content>(path: string, schema: z.ZodType<Content>): Content | undefined {
  const text = readIfPresent(path);
  try {
    // Trimming also takes off a byte order mark.
    return schema.parse(JSON.parse(text?.trim() ?? ''));
  } catch {
    return undefined;
  }
}

function write(path: string, content: object): void {
  writePrivate(path, `${JSON.stringify(content, null, 2)}\n`);
}
