import { join } from 'node:path';
import pg from 'pg';
import type { DockerCli } from '../docker/docker-cli.js';
import type { Setup } from '../setup.js';
import { firstAvailable, type Source } from '../sources.js';
import type { Command } from '../system/command.js';
import { freePort, LOOPBACK } from '../system/ports.js';
import { keptToken } from '../system/private-file.js';
import { ServerProcess } from '../system/server-process.js';
import { configuredServer } from './configured.js';
import { containerCommand, ranInContainer } from './container.js';
import { clusterCommand, clusterVersion, OWNER } from './postgres-cluster.js';
import { LEAST_MAJOR, postgresPrograms } from './postgres-programs.js';

const IMAGE = 'postgres:17';
const DATABASE = 'sessionboxer';
const CONNECT_TIMEOUT_MS = 5_000;
const MAX_CONNECTIONS = 300;

/** Gives the database's URL. */
export async function providePostgres(setup: Setup, docker: DockerCli): Promise<string> {
  const configured = await configuredServer(setup, {
    title: 'PostgreSQL',
    variable: 'SESSIONBOXER_DATABASE_URL',
    check: (url) => connected(url, (client) => client.query('select 1')),
  });
  if (configured !== undefined) return configured;

  const port = await freePort();
  const password = keptToken(join(setup.stateDir, 'postgres/password'));
  const command = await serverCommand(setup, docker, port, password);
  // SIGTERM would wait for every client to leave.
  const server = ServerProcess.launch(setup, {
    ...command,
    name: 'postgres',
    stopSignal: 'SIGINT',
  });

  const serverUrl = `postgres://${OWNER}:${password}@${LOOPBACK}:${port}`;
  await server.ready(() => connected(`${serverUrl}/postgres`, createDatabase));
  setup.progress.say(`PostgreSQL: a private server on port ${port}`);
  return `${serverUrl}/${DATABASE}`;
}

function serverCommand(
  setup: Setup,
  docker: DockerCli,
  port: number,
  password: string,
): Promise<Command> {
  const settings = [`--max_connections=${MAX_CONNECTIONS}`, `--port=${port}`];
  const major = clusterVersion(setup);
  const native = postgresPrograms(setup, major).map((source): Source<Command> => async () => {
    const bin = await source();
    return bin === undefined ? undefined : clusterCommand(setup, { bin, password, settings });
  });
  const container: Source<Command> = () =>
    containerCommand(setup, docker, {
      name: 'postgres',
      image: IMAGE,
      port,
      dataPath: '/var/lib/postgresql/data',
      env: { POSTGRES_USER: OWNER, POSTGRES_PASSWORD: password },
      args: ['postgres', ...settings],
    });

  // Data that exists decides: any other server would start empty, or not at all.
  if (ranInContainer(setup, 'postgres')) {
    const advice = 'The data is in a volume of the local Docker engine. Use that engine again.';
    return firstAvailable(setup, { name: 'PostgreSQL', sources: [container], advice });
  }
  if (major !== undefined) {
    const advice = `The data in ${setup.stateDir} needs that version. Put its programs on the PATH.`;
    return firstAvailable(setup, { name: `PostgreSQL ${major}`, sources: native, advice });
  }
  return firstAvailable(setup, {
    name: 'PostgreSQL',
    sources: [...native, container],
    advice:
      `Install version ${LEAST_MAJOR} or later (\`brew install postgresql@17\`, or ` +
      '`sudo apt-get install postgresql`), or set SESSIONBOXER_DATABASE_URL.',
  });
}

async function createDatabase(client: pg.Client): Promise<void> {
  const found = await client.query('select from pg_database where datname = $1', [DATABASE]);
  if (found.rowCount === 0) await client.query(`create database ${DATABASE}`);
}

async function connected(url: string, use: (client: pg.Client) => Promise<unknown>): Promise<void> {
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  });
  // The pending call rejects with the same error.
  client.on('error', () => undefined);
  try {
    await client.connect();
    await use(client);
  } finally {
    await client.end();
  }
}
