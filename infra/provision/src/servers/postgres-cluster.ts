import { closeSync, openSync } from 'node:fs';
import { chown, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Setup } from '../setup.js';
import { type Command, run } from '../system/command.js';
import { LOOPBACK } from '../system/ports.js';
import { readIfPresent } from '../system/private-file.js';
import { isRoot } from '../system/programs.js';

export const OWNER = 'sessionboxer';

export interface Cluster {
  readonly bin: string;
  readonly password: string;
  readonly settings: readonly string[];
}

/** How the server's user reaches the cluster's directory. */
interface Access {
  readonly path: string;
  readonly options: Omit<Command, 'program' | 'args'>;
}

/** The major version that made the data, if there is any. */
export function clusterVersion(setup: Setup): number | undefined {
  const text = readIfPresent(join(clusterDirectory(setup), 'data/PG_VERSION'));
  return text === undefined ? undefined : Number(text);
}

/** Makes the data directory if it is missing, and gives the command that serves it. */
export async function clusterCommand(setup: Setup, cluster: Cluster): Promise<Command> {
  const access = await grantAccess(setup);
  if (clusterVersion(setup) === undefined) await initialise(setup, cluster, access);
  return {
    ...access.options,
    program: join(cluster.bin, 'postgres'),
    args: [
      ...['-D', join(access.path, 'data')],
      `--listen_addresses=${LOOPBACK}`,
      '--unix_socket_directories=',
      ...cluster.settings,
    ],
  };
}

async function grantAccess(setup: Setup): Promise<Access> {
  const directory = clusterDirectory(setup);
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const options = { cwd: '/', env: { PATH: setup.env.PATH, LC_ALL: 'C' } };
  if (!isRoot()) return { path: directory, options };

  // PostgreSQL refuses to run as root, and another user may not pass through the directories above
  // its own, such as /root. An open descriptor leads there without opening them to anyone.
  const user = await userNamed('postgres').catch(() => userNamed('nobody'));
  await chown(directory, user.uid, user.gid);
  const descriptor = setup.undo.adopt(openSync(directory, 'r'), closeSync);
  return { path: '/proc/self/fd/3', options: { ...options, user, descriptors: [descriptor] } };
}

/** Under another name until it is whole, so that an interrupted run leaves no broken cluster. */
async function initialise(setup: Setup, { bin, password }: Cluster, access: Access): Promise<void> {
  const directory = clusterDirectory(setup);
  const [draft, passwordFile] = [join(directory, 'draft'), join(directory, 'password')];
  await rm(draft, { recursive: true, force: true });
  await rm(passwordFile, { force: true });
  await writeFile(passwordFile, password, { mode: 0o600, flag: 'wx' });
  const { user } = access.options;
  if (user) await chown(passwordFile, user.uid, user.gid);

  const args = [
    `--pgdata=${join(access.path, 'draft')}`,
    `--pwfile=${join(access.path, 'password')}`,
    `--username=${OWNER}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
    ...(setup.disposable ? ['--no-sync'] : []),
  ];
  await run({ ...access.options, program: join(bin, 'initdb'), args }, setup);
  await rm(passwordFile);
  await rename(draft, join(directory, 'data'));
}

async function userNamed(name: string): Promise<{ uid: number; gid: number }> {
  const id = async (flag: string): Promise<number> =>
    Number(await run({ program: 'id', args: [flag, name] }));
  return { uid: await id('-u'), gid: await id('-g') };
}

function clusterDirectory({ stateDir }: Setup): string {
  return join(stateDir, 'postgres/cluster');
}
