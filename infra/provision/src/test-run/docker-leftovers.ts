import type { DockerCli } from '../docker/docker-cli.js';

const LABEL = 'sessionboxer.installation';

/**
 * Removes what the installations of one test run left on the engine, and nothing else. Gives the
 * names of the containers among it.
 */
export async function removeLeftovers(docker: DockerCli, runId: string): Promise<string[]> {
  const filter = `--filter=label=${LABEL}`;
  const list = async (...args: string[]): Promise<string[]> =>
    namesOfRun(runId, await docker.run(args));
  const remove = async (kind: string, names: string[], ...options: string[]): Promise<void> => {
    if (names.length > 0) await docker.run([kind, 'rm', '--force', ...options, ...names]);
  };

  const containers = await list('ps', '--all', filter, `--format={{.Names}} {{.Label "${LABEL}"}}`);
  await remove('container', containers, '--volumes');

  const volumes = await list('volume', 'ls', filter, `--format={{.Name}} {{.Label "${LABEL}"}}`);
  await remove('volume', volumes);

  const networks = await list('network', 'ls', filter, `--format={{.Name}} {{.Label "${LABEL}"}}`);
  if (networks.length > 0) await docker.run(['network', 'rm', ...networks]);

  // Only `inspect` tells an image's labels. The newest come first, so children before parents.
  const labelled = await docker.run(['image', 'ls', '--all', '--quiet', filter]);
  if (labelled) {
    const format = `--format={{.Id}} {{index .Config.Labels "${LABEL}"}}`;
    const images = await list('image', 'inspect', format, ...new Set(labelled.split('\n')));
    await remove('image', images, '--no-prune');
  }
  return containers;
}

/** From lines of a name and an installation. */
export function namesOfRun(runId: string, listing: string): string[] {
  return listing.split('\n').flatMap((line) => {
    const [name, installation] = line.split(' ');
    return name && installation?.startsWith(runId) ? [name] : [];
  });
}
