import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { createGunzip, createZstdDecompress } from 'node:zlib';
import { execStream } from '@sessionboxer/docker';
import { queryAsOwner } from '@sessionboxer/testing';
import { entries } from 'tar';
import { z } from 'zod';
import { boxOf, docker, runInBox } from './docker.js';
import { logFolder } from './program.js';

/** Everything that one place holds. It is searched from outside, so no search puts a word there. */
export type Contents = AsyncIterable<Uint8Array | string> | Iterable<string>;

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);

/** Those of the words that occur, in their given order. */
export async function wordsIn(contents: Contents, words: readonly string[]): Promise<string[]> {
  const overlap = Math.max(...words.map((word) => Buffer.byteLength(word)));
  const found = new Set<string>();
  let window = Buffer.alloc(0);
  for await (const chunk of contents) {
    window = Buffer.concat([window.subarray(-overlap), Buffer.from(chunk)]);
    for (const word of words) if (window.includes(word)) found.add(word);
  }
  return words.filter((word) => found.has(word));
}

/** Every file made or changed since the box was, those in memory included. The rest is its image. */
export async function filesOf(session: { id: string }): Promise<Contents> {
  const box = await boxOf(session);
  // A file's change time cannot be set back, but it may come from a coarser clock.
  const sinceSeconds = Math.floor(Date.parse((await box.inspect()).Created) / 1000) - 1;
  const skipped = ['/proc', '/sys', '/opt/sessionboxer'].map((path) => `-path ${path} -prune -o`);
  const find = `find / ${skipped.join(' ')} -newerct @${sinceSeconds} -print0`;
  return execStream(box, ['sh', '-c', `${find} | tar -cf - --no-recursion --null -T -`]);
}

/** The environment and command line of each process. In a box, only its owner may read those. */
export async function processesOf(session: { id: string }): Promise<Contents> {
  const dump = await runInBox(
    session,
    `for process in /proc/[0-9]*; do
       cat $process/cmdline $process/environ || runuser -u agent cat $process/environ ||
         ! grep -q . $process/cmdline || echo "unreadable: $process"
     done`,
  );
  const [unreadable] = /unreadable: \/proc\/\d+/.exec(dump) ?? [];
  if (unreadable) throw new Error(`The search would miss a process. It is ${unreadable}.`);
  return [dump];
}

export async function containerConfigOf(session: { id: string }): Promise<Contents> {
  return [JSON.stringify(await (await boxOf(session)).inspect())];
}

export async function configAndHistoryOf(reference: string): Promise<Contents> {
  const image = docker.getImage(reference);
  return [JSON.stringify([await image.inspect(), await image.history()])];
}

/** What `docker save` gives: every layer, with the files that a later one removes. */
export async function* layersOf(reference: string): AsyncGenerator<Uint8Array> {
  const saved = Readable.from(await docker.getImage(reference).get());
  for await (const { body } of entries(saved)) {
    const reader = body.getReader();
    const { value: start } = await reader.read();
    reader.releaseLock();
    if (!start) continue;
    const file = Readable.fromWeb(body);
    file.unshift(start);
    // The containerd image store compresses layers, and the classic one does not.
    if (GZIP_MAGIC.equals(start.subarray(0, 2))) yield* file.compose(createGunzip());
    else if (ZSTD_MAGIC.equals(start.subarray(0, 4))) yield* file.compose(createZstdDecompress());
    else yield* file;
  }
}

const tableNames = z.array(z.object({ name: z.string() }));
const rowTexts = z.array(z.object({ row: z.string() }));

/** Every row of every service, with binary columns as their bytes. */
export async function* rowsOf(databaseUrl: string): AsyncGenerator<Buffer | string> {
  const url = new URL(databaseUrl);
  // Row-level security binds the tables' owner too.
  url.searchParams.set('options', '-c sessionboxer.tenant=*');
  const tables = await queryAsOwner(
    url.href,
    'SELECT relid::regclass::text AS name FROM pg_stat_user_tables',
  );
  for (const { name } of tableNames.parse(tables)) {
    const rows = await queryAsOwner(url.href, `SELECT t::text AS row FROM ${name} AS t`);
    for (const { row } of rowTexts.parse(rows)) {
      yield row;
      for (const [, hex = ''] of row.matchAll(/\\x([0-9a-f]+)/g)) yield Buffer.from(hex, 'hex');
    }
  }
}

/** All that the programs of this spec file have logged so far. */
export async function logs(): Promise<string[]> {
  const names = await readdir(logFolder());
  return Promise.all(names.map((name) => readFile(join(logFolder(), name), 'utf8')));
}

export async function loggedLines(pattern: RegExp): Promise<string[]> {
  return (await logs()).flatMap((log) => log.split('\n')).filter((line) => pattern.test(line));
}

/** Those of the sessions whose agents the gateway has not seen list the tools. */
export async function unlisted(...sessions: { id: string }[]): Promise<string[]> {
  const listings = (await loggedLines(/"msg":"Listed the tools"/)).join();
  return sessions.map(({ id }) => id).filter((id) => !listings.includes(id));
}
