import { once } from 'node:events';
import { lstatSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';

import type { Repository } from '@sessionboxer/contracts';
import { WORKSPACE } from '@sessionboxer/link';

import { describeExit, exitOf, signalGroup } from '../system/child.js';
import { Countdown } from '../system/countdown.js';
import { messageOf } from '../system/errors.js';
import { StderrTail } from '../system/stderr-tail.js';
import { spawnAsAgent } from './agent-user.js';

/** A clone is made here, and gets its name only when it is whole. */
const UNFINISHED_CLONE = `${WORKSPACE}/.sessionboxer-clone`;
const MAX_GIT_SILENCE_MINUTES = 10;
/** What the clone checked out. */
export const BASE_REF = 'refs/sessionboxer/base';

const GIT_ENV = {
  GIT_TERMINAL_PROMPT: '0',
  // The proxy is the only way out, also to a host that the agent would look for inside the box.
  no_proxy: undefined,
  NO_PROXY: undefined,
};

export async function cloneMissing(
  repos: readonly Repository[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  for (const repo of repos) {
    try {
      const folder = folderOf(repo);
      if (lstatSync(folder, { throwIfNoEntry: false })) continue;
      await removeUnfinishedClone();
      await clone(repo, { ...env, ...GIT_ENV });
      await markBase();
      await rename(UNFINISHED_CLONE, folder);
    } catch (error) {
      await removeUnfinishedClone();
      throw new Error(
        `The repository '${repo.name}' could not be cloned: ${messageOf(error)}\n${adviceOn(error)}`,
        { cause: error },
      );
    }
  }
}

/** Inside a sole repository, where an agent finds that repository's own instructions. */
export function agentFolder(repos: readonly Repository[]): string {
  const [repo, another] = repos;
  const folder = repo && !another ? folderOf(repo) : WORKSPACE;
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? folder : WORKSPACE;
}

function adviceOn(error: unknown): string {
  return messageOf(error).includes('could not read Username')
    ? "It is private, or does not exist. If it is on GitHub, set a token with PUT /v1/credentials/github, with the server's URL as baseUrl for GitHub Enterprise. Then resume the session."
    : 'Check its URL and ref, and that its host is allowed, then try again.';
}

/** An empty repository has no commit to mark, and its patch is then taken against nothing. */
function markBase(): Promise<void> {
  return git(['update-ref', BASE_REF, 'HEAD'], UNFINISHED_CLONE, {}).catch(() => undefined);
}

export function folderOf({ name }: Pick<Repository, 'name'>): string {
  if (/^\.{0,2}$|\//.test(name)) throw new Error('its name is not that of a folder.');
  return `${WORKSPACE}/${name}`;
}

function removeUnfinishedClone(): Promise<void> {
  return rm(UNFINISHED_CLONE, { recursive: true, force: true });
}

async function clone({ url, ref }: Repository, env: NodeJS.ProcessEnv): Promise<void> {
  if (!ref) return git(['clone', '--progress', '--', url, UNFINISHED_CLONE], WORKSPACE, env);

  // `git checkout` has no sure way to end its options.
  if (ref.startsWith('-')) throw new Error(`'${ref}' is not a branch, a tag or a commit.`);
  await git(['clone', '--progress', '--no-checkout', '--', url, UNFINISHED_CLONE], WORKSPACE, env);
  try {
    await git(['checkout', ref, '--'], UNFINISHED_CLONE, env);
  } catch {
    // A clone brings only branches and tags: not the head of a pull request, for one.
    await git(['fetch', '--progress', '--', 'origin', ref], UNFINISHED_CLONE, env);
    await git(['checkout', 'FETCH_HEAD', '--'], UNFINISHED_CLONE, env);
  }
}

async function git(args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  const child = spawnAsAgent(['git', ...args], { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  const stderr = new StderrTail();
  let stalled: string | undefined;
  const silence = new Countdown(MAX_GIT_SILENCE_MINUTES * 60_000, () => {
    stalled = `made no progress for ${MAX_GIT_SILENCE_MINUTES} minutes`;
    signalGroup(child, 'SIGKILL');
  });
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr.add(text);
    silence.restart();
  });

  const [exit] = await Promise.all([exitOf(child), child.stderr && once(child.stderr, 'close')]);
  silence.cancel();
  if (exit.kind !== 'exited' || exit.code !== 0) {
    throw new Error(stderr.after(`git ${stalled ?? describeExit(exit)}.`));
  }
}
