import type { Git } from './git.js';

const PLACEHOLDER = '.sessionboxer-placeholder';

/** `git add --all`, which takes a nested repository that is no submodule as a plain folder. */
export async function stageAll(git: Git, ...pathspecs: string[]): Promise<void> {
  const emptyFile = await git.line('hash-object', '/dev/null');
  // A folder whose name is not UTF-8 cannot be opened, and would be listed for ever.
  const opened = new Set<string>();
  for (;;) {
    const closed = (await nestedRepositories(git, pathspecs)).filter((it) => !opened.has(it));
    if (closed.length === 0) break;
    // Git looks into a folder that has an entry in the index, and `add` drops one that has no file.
    for (const folder of closed) {
      const entry = `100644,${emptyFile},${folder}${PLACEHOLDER}`;
      await git.line('update-index', '--add', '--replace', '--cacheinfo', entry);
      opened.add(folder);
    }
  }
  await git.line('add', '--all', '--', ...pathspecs);
}

/** Among the untracked paths, only these end in a slash. */
async function nestedRepositories(git: Git, pathspecs: string[]): Promise<string[]> {
  const listed = await git.line('ls-files', '-z', '--others', '--exclude-standard', ...pathspecs);
  return listed.split('\0').filter((path) => path.endsWith('/'));
}
