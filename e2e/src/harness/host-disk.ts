import { text } from 'node:stream/consumers';
import { requiredSetting } from '@sessionboxer/testing';
import { z } from 'zod';
import { docker } from './docker.js';

/** The blocks under the engine's data directory, counted on the host and not by the product. */
export async function hostBytes(): Promise<number> {
  const { DockerRootDir } = z.object({ DockerRootDir: z.string() }).parse(await docker.info());
  const container = await docker.createContainer({
    Image: requiredSetting('SESSIONBOXER_BOX_IMAGE'),
    // A file that goes while it counts is no error. Boxes' merged views are other file systems.
    Cmd: ['sh', '-c', 'du --summarize --one-file-system --block-size=1 /engine 2>/dev/null'],
    User: '0',
    Tty: true,
    HostConfig: { NetworkMode: 'none', Binds: [`${DockerRootDir}:/engine:ro`] },
  });
  try {
    await container.start();
    const output = await text(await container.logs({ stdout: true, follow: true }));
    return z.int().parse(parseInt(output, 10));
  } finally {
    await container.remove({ force: true });
  }
}
