import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Docker, execStream, withDeadline } from '@sessionboxer/docker';
import { z } from 'zod';
import { FastPathUnavailable } from '../errors.js';
import { withScratchContainer } from '../images/scratch.js';
import type { LayersOptions } from '../model.js';
import { ContainerdStore } from './containerd-store.js';
import { findOverlayMount } from './mount-table.js';
import { Overlay2Store } from './overlay2-store.js';
import type { Store } from './store.js';

const engineInfo = z.object({
  Driver: z.string(),
  DockerRootDir: z.string(),
  SecurityOptions: z.array(z.string()).nullish(),
});

/** It lies outside Docker's root if containerd is a service of its own. */
async function findContainerdRoot(docker: Docker, options: LayersOptions): Promise<string> {
  const image = options.helperImage;
  const mountTable = await withScratchContainer(docker, options, { image }, async (container) => {
    await withDeadline(container.start());
    return withDeadline(text(await execStream(container, ['cat', '/proc/self/mountinfo'])));
  });
  const mount = findOverlayMount(mountTable, (point) => point === '/');
  if (!mount) throw new FastPathUnavailable("Docker's default runtime hides containerd's files.");
  // <root>/<snapshotter>/snapshots/<number>/fs
  return posix.resolve(mount.upper, '../../../..');
}

export async function detectStore(docker: Docker, options: LayersOptions): Promise<Store> {
  const info = engineInfo.parse(await withDeadline(docker.info()));
  if (info.SecurityOptions?.some((option) => /^name=(rootless|userns)/.test(option))) {
    throw new FastPathUnavailable('Docker runs rootless or remaps users, which shifts all owners.');
  }
  if (info.Driver === 'overlay2') return new Overlay2Store(docker, info.DockerRootDir);
  if (info.Driver !== 'overlayfs') {
    throw new FastPathUnavailable(`Docker's storage driver is ${info.Driver}, not overlayfs.`);
  }
  return new ContainerdStore(docker, options, {
    dockerRoot: info.DockerRootDir,
    containerdRoot: await findContainerdRoot(docker, options),
    architecture: (await withDeadline(docker.version())).Arch,
  });
}
