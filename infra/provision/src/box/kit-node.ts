import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KIT_ROOT } from '@sessionboxer/link';
import { cached, contentHash } from '../cache.js';
import type { Architecture, DockerCli } from '../docker/docker-cli.js';
import { pullIfMissing } from '../docker/engine.js';
import { createEnvironment, findCondaClient } from '../installers/conda.js';
import type { Setup } from '../setup.js';
import { firstAvailable } from '../sources.js';
import { neededLibraries, relocate } from './elf.js';

const MAJOR = 24;
const IMAGE = `node:${MAJOR}-bookworm-slim`;
// conda writes its prefix into the libraries. Node would look for OpenSSL's settings under that
// path in the box, and refuses to start if it may not enter it, as with /root.
const PLACE_IN_BOX = `${KIT_ROOT}/node`;

/** A Node for the engine's Linux, as `bin/node` in a directory that can be put anywhere. */
export async function provideKitNode(
  setup: Setup,
  docker: DockerCli,
  architecture: Architecture,
): Promise<{ directory: string; hash: string }> {
  const entry = await cached(setup.cacheDir, `kit-node-${MAJOR}-${architecture}`, async (root) => {
    const target = join(root, 'node');
    await mkdir(join(target, 'bin'), { recursive: true });
    const files = await firstAvailable(setup, {
      name: 'a Node for boxes',
      sources: [
        () => fromConda(setup, architecture, target),
        () => fromImage(setup, docker, target),
      ],
      advice: `Make \`docker pull ${IMAGE}\` work, or install micromamba.`,
    });
    const contents = await Promise.all(files.map((file) => readFile(join(target, file))));
    await writeFile(join(root, 'hash'), contentHash(...contents));
  });
  return { directory: join(entry, 'node'), hash: await readFile(join(entry, 'hash'), 'utf8') };
}

/** This build finds its libraries beside itself. Only those that it loads are taken. */
async function fromConda(
  setup: Setup,
  architecture: Architecture,
  target: string,
): Promise<string[] | undefined> {
  const likeThisMachine = process.platform === 'linux' && process.arch === architecture;
  if (!likeThisMachine || findCondaClient(setup) === undefined) return undefined;

  const prefix = `${target}-environment`;
  try {
    await setup.progress.step(`Installing Node ${MAJOR} for boxes from conda-forge`, () =>
      createEnvironment(setup, prefix, `nodejs=${MAJOR}`),
    );
    await mkdir(join(target, 'lib'));
    // A set's iterator also visits what is added on the way.
    const files = new Set(['bin/node']);
    for (const file of files) {
      const content = await readFile(join(prefix, file));
      relocate(content, prefix, PLACE_IN_BOX);
      await writeFile(join(target, file), content, { mode: 0o755 });
      for (const name of neededLibraries(content)) {
        if (existsSync(join(prefix, 'lib', name))) files.add(join('lib', name));
      }
    }
    return [...files];
  } finally {
    await rm(prefix, { recursive: true, force: true });
  }
}

async function fromImage(setup: Setup, docker: DockerCli, target: string): Promise<string[]> {
  await pullIfMissing(setup, docker, IMAGE);
  const container = await docker.run(['create', '--network=none', IMAGE]);
  try {
    await docker.run(['cp', `${container}:/usr/local/bin/node`, join(target, 'bin/node')], setup);
  } finally {
    await docker.run(['rm', container]);
  }
  return ['bin/node'];
}
