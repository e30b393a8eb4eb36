import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { connectDocker, type Docker, execStream, INSTALLATION_LABEL } from '@sessionboxer/docker';
import { z } from 'zod';
import { inspectImage } from '../images/image.js';
import { removeContainer } from '../images/scratch.js';
import { Layers } from '../layers.js';
import type { Captured, CaptureRequest, LayersOptions } from '../model.js';

const BASE_FILES = `mkdir -p /t/base/e/deep /t/a/b /t/c && cd /t
  for file in base/old base/e/old base/e/deep/old a/a a/b/c c/a b; do echo $file > $file; done
  ln -s old base/link`;
const SUCCESS = '\nsucceeded\n';

const tree = z.record(
  z.string(),
  z.object({
    mode: z.string(),
    owner: z.string(),
    content: z.string(),
    firstName: z.string(),
    attributes: z.record(z.string(), z.string()),
  }),
);

export type Tree = z.infer<typeof tree>;
export type Snapshot = Captured & { snapshotId: string; reference: string };

/** A running container whose files under /t are the subject of a test. */
export class Box {
  readonly snapshots: Snapshot[] = [];

  constructor(
    private readonly workshop: Workshop,
    readonly container: Docker.Container,
  ) {}

  async sh(script: string, ...values: string[]): Promise<string> {
    const whole = `exec 2>&1; set -e; cd /t\n${script}\nprintf '${SUCCESS}'`;
    const output = await text(await execStream(this.container, ['sh', '-c', whole, '', ...values]));
    if (!output.endsWith(SUCCESS)) throw new Error(`The script failed: ${output}`);
    return output.slice(0, -SUCCESS.length);
  }

  python(program: string, ...values: string[]): Promise<string> {
    return this.sh('python3 -c "$@"', program, ...values);
  }

  /** The program goes on in the background. This returns once it has made /ready. */
  async startPython(program: string): Promise<void> {
    await this.sh(
      'python3 -c "$1" >/dev/null 2>&1 & until [ -e /ready ]; do sleep .02; done',
      program,
    );
  }

  async script(name: string, ...values: string[]): Promise<string> {
    const program = await readFile(new URL(`../../test/${name}`, import.meta.url), 'utf8');
    return this.python(program, ...values);
  }

  async tree(): Promise<Tree> {
    return tree.parse(JSON.parse(await this.script('list_tree.py')));
  }

  async snapshot(changes: Partial<CaptureRequest> = {}): Promise<Snapshot> {
    const snapshotId = changes.snapshotId ?? randomUUID();
    const names = { snapshotId, reference: `${this.workshop.repository}:${snapshotId}` };
    const request = { container: this.container.id, previous: this.snapshots.at(-1), ...names };
    const snapshot = {
      ...(await this.workshop.layers.capture({ ...request, ...changes })),
      ...names,
    };
    this.snapshots.push(snapshot);
    return snapshot;
  }

  remove(): Promise<void> {
    return removeContainer(this.container);
  }
}

/** One engine's `Layers` for a test file, and all that the tests make with it. */
export class Workshop {
  readonly docker: Docker;
  readonly layers: Layers;
  readonly options: LayersOptions;
  readonly repository: string;
  readonly baseImage: string;
  private readonly filters: { label: string[] };

  constructor(dockerHost: string, helperImage: string) {
    const installation = `${process.env['SESSIONBOXER_TEST_RUN'] ?? ''}l${randomUUID().slice(0, 8)}`;
    const labels = { [INSTALLATION_LABEL]: installation };
    this.docker = connectDocker(dockerHost);
    this.options = { name: `sessionboxer-${installation}-layers`, labels, helperImage };
    this.layers = new Layers(this.docker, this.options);
    this.repository = `sessionboxer.invalid/${installation}/snapshot`;
    this.baseImage = `${this.repository}:base`;
    this.filters = { label: [`${INSTALLATION_LABEL}=${installation}`] };
  }

  /** Makes the base image, which has files under /t. */
  async open(): Promise<void> {
    const box = await this.box(this.options.helperImage);
    await text(await execStream(box.container, ['sh', '-c', BASE_FILES]));
    await box.container.commit({ repo: this.repository, tag: 'base' });
    await box.remove();
  }

  async box(image = this.baseImage, more: Docker.ContainerCreateOptions = {}): Promise<Box> {
    const container = await this.docker.createContainer({
      Image: image,
      Entrypoint: ['sleep', 'infinity'],
      StopSignal: 'SIGKILL',
      HostConfig: { NetworkMode: 'none' },
      ...more,
      Labels: { ...this.options.labels, ...more.Labels },
    });
    await container.start();
    return new Box(this, container);
  }

  async inFork<T>(
    { reference }: { reference: string },
    look: (fork: Box) => Promise<T>,
  ): Promise<T> {
    const fork = await this.box(reference);
    try {
      return await look(fork);
    } finally {
      await fork.remove();
    }
  }

  restore(snapshot: { reference: string }): Promise<Tree> {
    return this.inFork(snapshot, (fork) => fork.tree());
  }

  async depthOf({ reference }: { reference: string }): Promise<number> {
    return (await inspectImage(this.docker, reference)).layers.length;
  }

  images(): Promise<Docker.ImageInfo[]> {
    return this.docker.listImages({ filters: this.filters });
  }

  async close(): Promise<void> {
    for (const { Id } of await this.docker.listContainers({ all: true, filters: this.filters })) {
      await removeContainer(this.docker.getContainer(Id));
    }
    const newestFirst = (await this.images()).flatMap(({ RepoTags }) => RepoTags ?? []);
    for (const tag of newestFirst.filter((it) => !it.startsWith('<none>'))) {
      await this.docker.getImage(tag).remove();
    }
    await this.layers.close();
    await this.docker.getVolume(this.options.name).remove({ force: true });
  }
}
