import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { cached } from '../cache.js';
import { setting } from '../directories.js';
import { DockerCli } from '../docker/docker-cli.js';
import { pullIfMissing } from '../docker/engine.js';
import { containerdSocketOf, startPrivateEngine } from '../docker/private-engine.js';
import { aptInstall } from '../installers/apt.js';
import type { Setup } from '../setup.js';
import { firstAvailable } from '../sources.js';
import { run } from '../system/command.js';
import { writePrivate } from '../system/private-file.js';
import { findPrograms, isRoot } from '../system/programs.js';
import { ServerProcess } from '../system/server-process.js';

/** Debian 12's own Docker has no containerd store. */
const SUITE = 'forky';
const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const OFFICIAL_IMAGE = 'docker:28-dind';
const NAME = 'docker-containerd';

export interface ContainerdEngine {
  readonly docker: DockerCli;
  /** containerd's own socket and client, with which a test makes the store lose content. */
  readonly socket: string;
  readonly ctr: string;
}

export function containerdStateOf(stateDir: string): string {
  return join(stateDir, NAME);
}

/** A second engine, on Docker's other image store. Snapshots are tested and measured on both. */
export function provideContainerdEngine(setup: Setup, first: DockerCli): Promise<ContainerdEngine> {
  const client = first.command([]).program;
  return firstAvailable(setup, {
    name: 'a Docker engine with the containerd image store',
    sources: [
      () => configured(setup, client),
      () => fromDebian(setup, client),
      () => inContainer(setup, first, client),
    ],
    advice:
      'Set SESSIONBOXER_TEST_CONTAINERD_HOST to one, SESSIONBOXER_TEST_CONTAINERD_SOCKET to ' +
      "its containerd's socket, and SESSIONBOXER_TEST_CTR to a ctr program that can reach that.",
  });
}

function configured({ env }: Setup, client: string): ContainerdEngine | undefined {
  const [host, socket, ctr] = ['CONTAINERD_HOST', 'CONTAINERD_SOCKET', 'CTR'].map((name) =>
    setting(env, `SESSIONBOXER_TEST_${name}`),
  );
  return host && socket && ctr
    ? { docker: new DockerCli(client, host, env), socket, ctr }
    : undefined;
}

async function fromDebian(setup: Setup, client: string): Promise<ContainerdEngine | undefined> {
  const [apt] = findPrograms(setup.env, 'apt-get');
  if (!apt || !isRoot()) return undefined;
  const programs = await cached(setup.cacheDir, `docker-${SUITE}-${process.arch}`, (directory) =>
    unpackPackages(setup, apt, directory),
  );
  const stateDir = containerdStateOf(setup.stateDir);
  await mkdir(join(stateDir, 'docker'), { recursive: true });
  writePrivate(
    join(stateDir, 'docker/daemon.json'),
    '{ "features": { "containerd-snapshotter": true } }\n',
  );
  const PATH = [join(programs, 'usr/sbin'), join(programs, 'usr/bin'), setup.env.PATH].join(':');
  const docker = await startPrivateEngine(
    { ...setup, env: { ...setup.env, PATH } },
    join(programs, 'usr/sbin/dockerd'),
    client,
    { name: NAME, stateDir },
  );
  return { docker, socket: containerdSocketOf(stateDir), ctr: join(programs, 'usr/bin/ctr') };
}

/** With lists of its own, so that the system's apt learns nothing of that suite. */
async function unpackPackages(setup: Setup, apt: string, directory: string): Promise<void> {
  await aptInstall(setup, 'debian-archive-keyring');
  const cwd = join(directory, 'apt');
  await mkdir(join(cwd, 'lists/partial'), { recursive: true });
  await writeFile(
    join(cwd, 'sources.list'),
    `deb [signed-by=${KEYRING}] http://deb.debian.org/debian ${SUITE} main\n`,
  );
  await writeFile(join(cwd, 'status'), '');
  const options = Object.entries({
    'Dir::Etc::sourcelist': join(cwd, 'sources.list'),
    'Dir::Etc::sourceparts': '-',
    'Dir::State::lists': join(cwd, 'lists'),
    'Dir::State::status': join(cwd, 'status'),
    'Dir::Cache': cwd,
    'Acquire::Languages': 'none',
  }).flatMap(([name, value]) => ['-o', `${name}=${value}`]);

  await setup.progress.step(`Installing Docker from Debian ${SUITE} into the cache`, async () => {
    for (const args of [['update'], ['download', 'docker.io', 'containerd']]) {
      await run({ program: apt, args: [...options, ...args], cwd, env: setup.env }, setup);
    }
    for (const name of (await readdir(cwd)).filter((file) => file.endsWith('.deb'))) {
      await run({ program: 'dpkg-deb', args: ['--extract', join(cwd, name), directory] }, setup);
    }
  });
  await rm(cwd, { recursive: true });
}

/** Through a socket in a private folder, which takes Linux: a port would let any user in. */
async function inContainer(
  setup: Setup,
  first: DockerCli,
  client: string,
): Promise<ContainerdEngine | undefined> {
  if (process.platform !== 'linux' || !first.host.startsWith('unix://')) return undefined;
  await pullIfMissing(setup, first, OFFICIAL_IMAGE);
  const folder = await mkdtemp(join(tmpdir(), 'sessionboxer-'));
  setup.undo.defer(() => rm(folder, { recursive: true, force: true }));
  const container = `${NAME}-${folder.slice(-6)}`;
  const options = [
    '--rm',
    '--privileged',
    '--network=none',
    `--name=${container}`,
    `--volume=${folder}:/shared`,
  ];
  const dockerd = [
    'dockerd',
    '--host=unix:///shared/docker.sock',
    `--group=${userInfo().gid}`,
    '--feature=containerd-snapshotter=true',
  ];
  const server = ServerProcess.launch(setup, {
    name: NAME,
    ...first.command(['run', ...options, OFFICIAL_IMAGE, ...dockerd]),
  });
  const docker = new DockerCli(client, `unix://${folder}/docker.sock`, setup.env);
  await server.ready(() => docker.ping());

  const ctr = join(folder, 'ctr');
  await writeFile(
    ctr,
    `#!/bin/sh\nexec '${client}' --host '${first.host}' exec ${container} ctr "$@"\n`,
    { mode: 0o700 },
  );
  return { docker, socket: '/var/run/docker/containerd/containerd.sock', ctr };
}
