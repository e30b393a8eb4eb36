import { join } from 'node:path';
import type { DockerCli } from '../docker/docker-cli.js';
import { aptInstall } from '../installers/apt.js';
import { condaInstall, findCondaInstall } from '../installers/conda.js';
import type { Setup } from '../setup.js';
import { firstAvailable } from '../sources.js';
import type { Command } from '../system/command.js';
import { firstAnswer, freePort, LOOPBACK } from '../system/ports.js';
import { keptToken, writePrivate } from '../system/private-file.js';
import { findPrograms, firstWithVersion, type Version } from '../system/programs.js';
import { ServerProcess } from '../system/server-process.js';
import { configuredServer, reach } from './configured.js';
import { containerCommand } from './container.js';

const IMAGE = 'redis:7';
const CONDA_PACKAGE = 'redis-server';
const DEFAULT_PORT = 6379;

/** Gives the server's URL. */
export async function provideRedis(setup: Setup, docker: DockerCli): Promise<string> {
  const configured = await configuredServer(setup, {
    title: 'Redis',
    variable: 'SESSIONBOXER_REDIS_URL',
    check: (url) => reach(url, DEFAULT_PORT),
  });
  if (configured !== undefined) return configured;

  const port = await freePort();
  const password = keptToken(join(setup.stateDir, 'redis/password'));
  const config = [
    `port ${port}`,
    `requirepass ${password}`,
    'appendonly yes',
    'save ""',
    // BullMQ loses jobs under any other policy.
    'maxmemory-policy noeviction',
  ].join('\n');

  const command = await serverCommand(setup, docker, port, config);
  await ServerProcess.launch(setup, { ...command, name: 'redis' }).ready(async () => {
    const answer = String(await firstAnswer(port, `AUTH ${password}\r\nPING\r\n`));
    if (!answer.includes('+PONG')) throw new Error(answer.trim());
  });
  setup.progress.say(`Redis: a private server on port ${port}`);
  return `redis://:${password}@${LOOPBACK}:${port}`;
}

function serverCommand(
  setup: Setup,
  docker: DockerCli,
  port: number,
  config: string,
): Promise<Command> {
  const native = (program: string | undefined): Command | undefined => {
    if (program === undefined) return undefined;
    const directory = join(setup.stateDir, 'redis');
    writePrivate(join(directory, 'redis.conf'), `${config}\nbind ${LOOPBACK}\n`);
    return { program, args: ['redis.conf'], cwd: directory };
  };
  const inConda = (bin: string | undefined): Command | undefined =>
    native(bin && join(bin, 'redis-server'));
  const installed = async (): Promise<Command | undefined> => {
    const found = ['redis-server', 'valkey-server'].flatMap((it) => findPrograms(setup.env, it));
    return native(await firstWithVersion(found, suitsBullMq));
  };

  return firstAvailable(setup, {
    name: 'Redis',
    sources: [
      // Before what was installed since, which may be too old to read this one's files.
      () => inConda(findCondaInstall(setup, CONDA_PACKAGE)),
      installed,
      // Before Debian's package, which also starts a system-wide server.
      async () => inConda(await condaInstall(setup, CONDA_PACKAGE)),
      async () => ((await aptInstall(setup, 'redis-server')) ? installed() : undefined),
      () =>
        containerCommand(setup, docker, {
          name: 'redis',
          image: IMAGE,
          port,
          dataPath: '/data',
          env: { REDIS_CONFIG: config },
          args: [
            'sh',
            '-c',
            'echo "$REDIS_CONFIG" >/tmp/redis.conf && exec docker-entrypoint.sh /tmp/redis.conf',
          ],
        }),
    ],
    advice:
      'Install version 6.2 or later (`brew install redis`, or `sudo apt-get install ' +
      'redis-server`), or set SESSIONBOXER_REDIS_URL.',
  });
}

function suitsBullMq({ major, minor }: Version): boolean {
  return major > 6 || (major === 6 && minor >= 2);
}
