import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { DockerCli } from '../docker/docker-cli.js';
import { pullIfMissing } from '../docker/engine.js';
import type { Setup } from '../setup.js';
import type { Command } from '../system/command.js';
import { LOOPBACK } from '../system/ports.js';
import { keptToken } from '../system/private-file.js';

export interface ContainerServer {
  readonly name: string;
  readonly image: string;
  /** The same inside the container and on the host. */
  readonly port: number;
  readonly dataPath: string;
  readonly env: Readonly<Record<string, string>>;
  readonly args?: readonly string[];
}

/** Whether this server's data is in a volume, where only its container can use it. */
export function ranInContainer({ stateDir }: Setup, name: string): boolean {
  return existsSync(idPath(stateDir, name));
}

/**
 * The command that runs an official image in the foreground. The client passes signals on, so it
 * is watched and stopped like any other server. Needs an engine that can publish a port to us.
 */
export async function containerCommand(
  setup: Setup,
  docker: DockerCli,
  { name, image, port, dataPath, env, args = [] }: ContainerServer,
): Promise<Command | undefined> {
  if (!docker.host.startsWith('unix://') || !(await docker.hasBridgeNetwork())) return undefined;
  await pullIfMissing(setup, docker, image);

  const container = `sessionboxer-${name}-${keptToken(idPath(setup.stateDir, name), 6)}`;
  // If the client was killed, its container is still there.
  const remove = async (): Promise<void> => {
    const found = await docker.run(['ps', '--all', '--quiet', '--filter', `name=^${container}$`]);
    if (found) await docker.run(['rm', '--force', '--volumes', container]);
  };
  await remove();
  setup.undo.defer(remove);

  const options = [
    '--rm',
    `--name=${container}`,
    `--publish=${LOOPBACK}:${port}:${port}`,
    ...(setup.disposable ? [] : [`--volume=${container}:${dataPath}`]),
    // By name only: a value on the command line would show to every user of the machine.
    ...Object.keys(env).map((variable) => `--env=${variable}`),
  ];
  return docker.command(['run', ...options, image, ...args], env);
}

function idPath(stateDir: string, name: string): string {
  return join(stateDir, name, 'container-id');
}
