import { readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cached, contentHash, findCached } from '../cache.js';
import { REPOSITORY, setting } from '../directories.js';
import type { DockerCli } from '../docker/docker-cli.js';
import { type Engine, pullIfMissing } from '../docker/engine.js';
import { aptInstall } from '../installers/apt.js';
import type { Setup } from '../setup.js';
import { firstAvailable } from '../sources.js';
import { run } from '../system/command.js';
import { findPrograms, isRoot } from '../system/programs.js';

const CONTEXT = join(REPOSITORY, 'infra/images/box');
const SUITE = 'bookworm';
const OFFICIAL_BASE = `debian:${SUITE}-slim`;
const LOCAL_BASE = `sessionboxer-base:${SUITE}`;
const ARCHIVE = 'image.tar';

/** Gives the reference of the default image for boxes, which is then on the engine. */
export async function provideBoxImage(setup: Setup, engine: Engine): Promise<string> {
  const { docker, isPrivate } = engine;
  const configured = setting(setup.env, 'SESSIONBOXER_BOX_IMAGE');
  if (configured !== undefined) {
    await pullIfMissing(setup, docker, configured);
    return configured;
  }

  const hash = contentHash(readFileSync(join(CONTEXT, 'Dockerfile')));
  const image = `sessionboxer-box:${hash}`;
  if (await docker.hasImage(image)) return image;

  const cacheName = `box-image-${await docker.architecture()}-${hash}`;
  const saved = findCached(setup.cacheDir, cacheName);
  if (saved !== undefined) {
    await setup.progress.step('Loading the box image from the cache', () =>
      docker.run(['load', '--quiet', '--input', join(saved, ARCHIVE)], setup),
    );
    return image;
  }

  await build(setup, engine, image);
  // Every home and every test run has a private engine of its own, which starts empty.
  if (isPrivate) {
    await cached(setup.cacheDir, cacheName, (directory) =>
      docker.run(['save', '--output', join(directory, ARCHIVE), image], setup),
    );
  }
  return image;
}

async function build(setup: Setup, { docker, isPrivate }: Engine, image: string): Promise<void> {
  const pull = (): Promise<string> =>
    pullIfMissing(setup, docker, OFFICIAL_BASE).then(() => OFFICIAL_BASE);
  const make = (): Promise<string | undefined> => makeBase(setup, docker);
  const base = await firstAvailable(setup, {
    name: 'a Debian base for the box image',
    // A machine that had no engine is likelier to reach Debian's packages than a registry.
    sources: isPrivate ? [make, pull] : [pull, make],
    advice: `Make \`docker pull ${OFFICIAL_BASE}\` work, or set SESSIONBOXER_BOX_IMAGE.`,
  });

  const network = (await docker.hasBridgeNetwork()) ? [] : ['--network=host'];
  const options = ['--force-rm', ...network, `--build-arg=BASE=${base}`, `--tag=${image}`];
  await setup.progress.step('Installing the tools of the box image (a few minutes, once)', () =>
    docker.run(['build', ...options, CONTEXT], setup),
  );
}

async function makeBase(setup: Setup, docker: DockerCli): Promise<string | undefined> {
  if (await docker.hasImage(LOCAL_BASE)) return LOCAL_BASE;
  if (!isRoot() || (await docker.architecture()) !== process.arch) return undefined;
  const available =
    findPrograms(setup.env, 'mmdebstrap').length > 0 ||
    (await aptInstall(setup, 'mmdebstrap', 'debian-archive-keyring'));
  if (!available) return undefined;

  const directory = await mkdtemp(join(tmpdir(), 'sessionboxer-base-'));
  try {
    await setup.progress.step('Installing a Debian base image with mmdebstrap', async () => {
      const archive = join(directory, 'base.tar');
      const args = ['--variant=apt', SUITE, archive];
      await run({ program: 'mmdebstrap', args, env: setup.env }, setup);
      await docker.run(['import', archive, LOCAL_BASE], setup);
    });
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
  return LOCAL_BASE;
}
