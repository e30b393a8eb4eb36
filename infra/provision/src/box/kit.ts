import { existsSync, globSync, readFileSync } from 'node:fs';
import { copyFile, cp, link, mkdir, readdir, readlink, symlink, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { cached, contentHash } from '../cache.js';
import { REPOSITORY, setting } from '../directories.js';
import type { Architecture, DockerCli } from '../docker/docker-cli.js';
import type { Setup } from '../setup.js';
import { SetupError } from '../setup-error.js';
import { run } from '../system/command.js';
import { provideKitNode } from './kit-node.js';

const AGENT_MANIFESTS = join(REPOSITORY, 'infra/kit');
const BOX_PROGRAMS = join(REPOSITORY, 'services/box/dist');
const GUIDE = join(REPOSITORY, 'docs');

/** Gives the directory that every box gets, read-only: a Node, programs and the guide. */
export async function provideKit(setup: Setup, docker: DockerCli): Promise<string> {
  const configured = setting(setup.env, 'SESSIONBOXER_KIT_DIR');
  if (configured !== undefined) {
    if (existsSync(join(configured, 'VERSION'))) return resolve(configured);
    throw new SetupError(`${configured} is not a kit. Unset SESSIONBOXER_KIT_DIR to get one.`);
  }

  const programs = globSync('*.{cjs,mjs}', { cwd: BOX_PROGRAMS }).sort();
  if (programs.length === 0) {
    throw new SetupError("The box's programs are not built. Run `npm run build`.");
  }
  const pages = globSync('*.md', { cwd: GUIDE }).sort();
  const ours = new Map([
    ...programs.map((name) => [join('box', name), join(BOX_PROGRAMS, name)] as const),
    ...pages.map((name) => [join('guide', name), join(GUIDE, name)] as const),
  ]);
  const architecture = await docker.architecture();
  const node = await provideKitNode(setup, docker, architecture);
  const agents = await provideAgents(setup, architecture);
  const version = contentHash(
    node.hash,
    agents.hash,
    ...[...ours].flatMap(([path, source]) => [path, readFileSync(source)]),
  );

  return cached(setup.cacheDir, `kit-${version}`, async (kit) => {
    await linkTree(node.directory, join(kit, 'node'));
    await linkTree(agents.directory, join(kit, 'agents'));
    for (const [path, source] of ours) await cp(source, join(kit, path));
    if (process.platform === 'linux' && process.arch === architecture) await warmUp(setup, kit);
    await writeFile(join(kit, 'VERSION'), `${version}\n`);
    // Whatever our umask is, the agent's user must be able to read it.
    await run({ program: 'chmod', args: ['-R', 'a+rX,go-w', kit] }, setup);
  });
}

/** Makes the startup snapshots that let a box's own programs start twice as fast. */
async function warmUp(setup: Setup, kit: string): Promise<void> {
  const program = join(kit, 'node/bin/node');
  const runsHere = await run({ program, args: ['--version'] }, setup).catch(() => undefined);
  if (!runsHere) return;
  await mkdir(join(kit, 'warm'));
  for (const script of globSync('box/*.cjs', { cwd: kit })) {
    const snapshot = `warm/${basename(script, '.cjs')}.blob`;
    const args = ['--snapshot-blob', snapshot, '--build-snapshot', script];
    await run({ program, args, cwd: kit, env: {} }, setup);
  }
}

async function provideAgents(
  setup: Setup,
  architecture: Architecture,
): Promise<{ directory: string; hash: string }> {
  const hash = contentHash(architecture, readFileSync(join(AGENT_MANIFESTS, 'package-lock.json')));
  const directory = await cached(setup.cacheDir, `kit-agents-${hash}`, async (cwd) => {
    for (const name of ['package.json', 'package-lock.json']) {
      await copyFile(join(AGENT_MANIFESTS, name), join(cwd, name));
    }
    const platform = ['--os=linux', `--cpu=${architecture}`, '--libc=glibc'];
    const args = ['ci', '--ignore-scripts', '--no-audit', '--no-fund', ...platform];
    await setup.progress.step("Installing the agents' programs from npm", () =>
      run({ program: 'npm', args, cwd, env: setup.env }, setup),
    );
  });
  return { directory, hash };
}

/** With hard links, a new version of our own programs does not cost another 500 MB. */
async function linkTree(source: string, target: string): Promise<void> {
  await mkdir(target);
  await Promise.all(
    (await readdir(source, { withFileTypes: true })).map(async (entry) => {
      const [from, to] = [join(source, entry.name), join(target, entry.name)];
      if (entry.isDirectory()) await linkTree(from, to);
      else if (entry.isSymbolicLink()) await symlink(await readlink(from), to);
      else await link(from, to).catch(() => copyFile(from, to));
    }),
  );
}
