import { text } from 'node:stream/consumers';
import {
  connectDocker,
  type Docker,
  execStream,
  INSTALLATION_LABEL,
  SESSION_LABEL,
} from '@sessionboxer/docker';
import { eventually, requiredSetting } from '@sessionboxer/testing';

export const docker = connectDocker(requiredSetting('DOCKER_HOST'));

export interface Resources {
  containers: string[];
  images: string[];
  volumes: string[];
}

export const NO_RESOURCES: Resources = { containers: [], images: [], volumes: [] };

export function ofInstallation(id: string): string {
  return `${INSTALLATION_LABEL}=${id}`;
}

export function ofSession(id: string): string {
  return `${SESSION_LABEL}=${id}`;
}

export function resourcesWith(...labels: string[]): Promise<Resources> {
  return resourcesOn(docker, ...labels);
}

/** On the containerd store, a listing fails if an image is removed meanwhile. */
export function imagesOn(
  engine: Docker,
  options: Docker.ListImagesOptions,
): Promise<Docker.ImageInfo[]> {
  return eventually(() => engine.listImages(options));
}

/** Stopped containers and untagged images too. */
export async function resourcesOn(engine: Docker, ...labels: string[]): Promise<Resources> {
  const filters = { label: labels };
  const [containers, images, { Volumes }] = await Promise.all([
    engine.listContainers({ all: true, filters }),
    imagesOn(engine, { all: true, filters }),
    engine.listVolumes({ filters }),
  ]);
  return {
    containers: containers.map(({ Id }) => Id),
    images: images.map(({ Id }) => Id),
    volumes: Volumes.map(({ Name }) => Name),
  };
}

/** Untagged ones too. */
export function untilImagesAreGone(session: { id: string }, timeoutMs?: number): Promise<void> {
  return eventually(async () => {
    const { images } = await resourcesWith(ofSession(session.id));
    if (images.length > 0) throw new Error(`The session still has ${images.join()}.`);
  }, timeoutMs);
}

export async function boxOf(session: { id: string }): Promise<Docker.Container> {
  const containers = await docker.listContainers({
    all: true,
    filters: { label: [ofSession(session.id)] },
  });
  const [box, another] = containers;
  if (!box || another) throw new Error(`The session has ${containers.length} containers, not one.`);
  return docker.getContainer(box.Id);
}

/** Runs a script in a session's box as root, unknown to the product, and returns its output. */
export async function runInBox(session: { id: string }, script: string): Promise<string> {
  return text(await execStream(await boxOf(session), ['sh', '-c', `exec 2>&1; ${script}`]));
}

/** As `docker run --rm`. The container inherits the image's labels, and so is never lost track of. */
export async function runImage(image: string, script: string): Promise<string> {
  const container = await docker.createContainer({
    Image: image,
    Cmd: ['sh', '-c', script],
    Tty: true,
    HostConfig: { NetworkMode: 'none' },
  });
  try {
    await container.start();
    const output = await text(await container.logs({ stdout: true, follow: true }));
    return output.replaceAll('\r\n', '\n');
  } finally {
    await container.remove({ force: true });
  }
}

/** An export takes as long as the box is large, and its tests need no compiler. */
export async function slimDown(session: { id: string }): Promise<void> {
  await runInBox(
    session,
    'cd /usr; rm -rf share include lib/gcc lib/python3* bin/node bin/*-gnu-* lib/*/*.a lib/*/libnode* lib/*/libicu* lib/git-core',
  );
}
