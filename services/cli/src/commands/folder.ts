import { execFile } from 'node:child_process';
import { lstatSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { LIMITS } from '@sessionboxer/contracts';
import { create } from 'tar';
import { inUnits } from '../client/output.js';
import { CommandError, UsageError } from '../report.js';

/** A compressed tar archive. Of a git repository it has the history, and nothing that git ignores. */
export async function packFolder(folder: string): Promise<Blob> {
  const cwd = resolve(process.env.INIT_CWD ?? '', folder);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${folder} is no folder. For a repository's URL, use --repo.`);
  const names = (await namesInGit(cwd)) ?? (await readdir(cwd));
  if (names.length === 0) throw new UsageError(`${folder} has nothing to send. Leave it out.`);

  const chunks: Buffer<ArrayBuffer>[] = [];
  let bytes = 0;
  // With the dot, since tar takes a name that starts with @ for another archive.
  for await (const chunk of create(
    { cwd, gzip: true, portable: true, strict: true },
    names.map((it) => `./${it}`),
  )) {
    chunks.push(Buffer.from(chunk));
    if ((bytes += chunk.length) > LIMITS.uploadBytes)
      throw new CommandError(
        `${folder} packs to over ${inUnits(LIMITS.uploadBytes)}. Use --repo, or send less.`,
      );
  }
  return new Blob(chunks);
}

/** Undefined outside a repository. */
async function namesInGit(cwd: string): Promise<string[] | undefined> {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--deduplicate'];
  const kindOf = (name: string): ReturnType<typeof lstatSync> =>
    lstatSync(join(cwd, name), { throwIfNoEntry: false });
  try {
    const { stdout } = await promisify(execFile)('git', args, { cwd, maxBuffer: Infinity });
    const files = stdout.split('\0').filter((name) => name !== '' && kindOf(name));
    return kindOf('.git')?.isDirectory() ? [...files, '.git'] : files;
  } catch (error) {
    // Sending everything would send what is ignored, which is where secrets are kept.
    if (kindOf('.git'))
      throw new CommandError(`git could not list the files of ${cwd}.`, { cause: error });
    return undefined;
  }
}
