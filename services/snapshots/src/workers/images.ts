import { create } from '@bufbuild/protobuf';
import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import {
  Refusal,
  type SnapshotImage,
  SnapshotImageSchema,
  SnapshotMethod,
} from '@sessionboxer/contracts';
import {
  CONFLICT,
  connectDocker,
  type Docker,
  INSTALLATION_LABEL,
  NOT_FOUND,
  reasonOf,
  SESSION_LABEL,
  TENANT_LABEL,
  unless,
  withDeadline,
} from '@sessionboxer/docker';
import {
  type CaptureRequest,
  FastPathUnavailable,
  ImageContentMissing,
  Layers,
  type Stacked,
} from '@sessionboxer/layers';
import { CONFIG, type Logger, LOGGER, Readiness } from '@sessionboxer/service-kit';
import { z } from 'zod';
import type { SnapshotsConfig } from '../config.js';
import { ImageFiles, READER_LABEL } from '../diff/image-files.js';
import { plainCommit } from './plain-commit.js';

const PRUNE_DEADLINE_MS = 30 * 60_000;
const MAX_WARNINGS = 20;
const LOST_CONTENT = /content digest (sha256:[0-9a-f]{64}): not found/;
const ownerLabels = z.object({ [TENANT_LABEL]: z.guid(), [SESSION_LABEL]: z.guid() });

export interface Capture extends Omit<CaptureRequest, 'reference' | 'previous'> {
  /** The newest snapshot of the same container that still exists. */
  readonly previousId?: string;
}

export interface Captured {
  readonly image: SnapshotImage;
  /** Unset for a plain commit. */
  readonly stacked?: Stacked;
}

/** A snapshot's image is named by its id, so making or removing it is safe to repeat. */
@Injectable()
export class Images implements OnModuleInit, OnApplicationShutdown {
  readonly docker: Docker;
  private readonly layers: Layers;
  private readonly repository: string;
  private readonly ownLabel: string;
  private warmUp?: Promise<unknown>;

  constructor(
    readiness: Readiness,
    @Inject(CONFIG) private readonly config: SnapshotsConfig,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {
    const installation = config.SESSIONBOXER_INSTALLATION;
    this.docker = connectDocker(config.DOCKER_HOST);
    this.layers = new Layers(this.docker, {
      name: `sessionboxer-${installation}-layers`,
      labels: { [INSTALLATION_LABEL]: installation },
      helperImage: config.SESSIONBOXER_BOX_IMAGE,
      runtime: config.SESSIONBOXER_BOX_RUNTIME,
      fastPathProblem:
        config.SESSIONBOXER_SNAPSHOT_METHOD === 'commit'
          ? 'The operator has set SESSIONBOXER_SNAPSHOT_METHOD to commit.'
          : undefined,
    });
    // A reserved domain, so that a missing image is never pulled from a stranger.
    this.repository = `sessionboxer.invalid/${installation}/snapshot`;
    this.ownLabel = `${INSTALLATION_LABEL}=${installation}`;
    readiness.require('Docker', () => withDeadline(this.docker.ping(), 5_000));
  }

  onModuleInit(): void {
    this.warmUp = this.layers
      .prove()
      .catch((err: unknown) => this.logger.warn({ err }, 'Could not prove the host yet'));
  }

  async onApplicationShutdown(): Promise<void> {
    await this.warmUp;
    await this.layers
      .close()
      .catch((err: unknown) => this.logger.warn({ err }, 'Could not remove the helper'));
  }

  async imageOf(container: string): Promise<string> {
    return (await withDeadline(this.docker.getContainer(container).inspect())).Image;
  }

  /** Nothing, if it has to be asked again because of what a worker that died had begun. */
  async capture(capture: Capture): Promise<Captured | undefined> {
    try {
      return await this.captureChanges(capture).catch((error: unknown) => {
        if (!(error instanceof FastPathUnavailable)) throw error;
        return this.commit(capture, error.message);
      });
    } catch (error) {
      const digest =
        error instanceof ImageContentMissing
          ? error.digest
          : LOST_CONTENT.exec(reasonOf(error))?.[1];
      if (digest === undefined) throw error;
      const message = `The snapshot cannot be taken: the Sandbox's image is missing ${digest} from Docker's content store. Rebuild Sandbox mends that (POST /v1/sessions/{id}/rebuild).`;
      throw new Refusal('conflict', 'image_content_missing', message);
    }
  }

  async letRun(name: string): Promise<void> {
    const container = this.docker.getContainer(name);
    const box = await withDeadline(container.inspect()).catch(unless(NOT_FOUND));
    if (box?.State.Paused) await withDeadline(container.unpause());
  }

  async weigh(container: string): Promise<number | undefined> {
    try {
      return await this.layers.weigh(container);
    } catch (err) {
      this.logger.debug({ err, container }, 'Could not weigh a box');
      return undefined;
    }
  }

  /** Whether a container that is no box has been made from the image. */
  async isUsedByOthers(snapshotId: string): Promise<boolean> {
    const { Id } = await withDeadline(this.docker.getImage(this.referenceOf(snapshotId)).inspect());
    const boxName = `/sessionboxer-${this.config.SESSIONBOXER_INSTALLATION}-`;
    // A container inherits its image's labels.
    const filters = { label: [this.ownLabel] };
    const containers = await withDeadline(this.docker.listContainers({ all: true, filters }));
    return containers.some(
      ({ ImageID, Names, Labels }) =>
        ImageID === Id && !(READER_LABEL in Labels) && !Names.some((it) => it.startsWith(boxName)),
    );
  }

  /** Docker refuses while a container still runs on the image. */
  async remove(snapshotId: string): Promise<void> {
    await withDeadline(this.docker.getImage(this.referenceOf(snapshotId)).remove()).catch(
      unless(NOT_FOUND),
    );
  }

  /** The snapshots that have an image. It has its box's labels. */
  async list(): Promise<{ snapshotId: string; tenantId: string; sessionId: string }[]> {
    const prefix = this.referenceOf('');
    const images = await withDeadline(
      this.docker.listImages({ filters: { reference: [this.repository] } }),
    );
    return images.flatMap(({ RepoTags = [], Labels }) => {
      const labels = ownerLabels.safeParse(Labels).data;
      if (!labels) return [];
      const owner = { tenantId: labels[TENANT_LABEL], sessionId: labels[SESSION_LABEL] };
      return RepoTags.filter((tag) => tag.startsWith(prefix)).map((tag) => ({
        ...owner,
        snapshotId: tag.slice(prefix.length),
      }));
    });
  }

  /** Not the young ones: an image has no name for a moment while it is made. */
  async removeNameless(): Promise<void> {
    const filters = { dangling: ['true'], label: [this.ownLabel], until: ['1h'] };
    await withDeadline(this.docker.pruneImages({ filters }), PRUNE_DEADLINE_MS).catch(
      unless(CONFLICT),
    );
  }

  /** Those that a crash has left would keep their images from being removed. */
  async removeOldReaders(): Promise<void> {
    const filters = {
      label: [`${READER_LABEL}=${this.config.SESSIONBOXER_INSTALLATION}`],
      until: ['10m'],
    };
    await withDeadline(this.docker.pruneContainers({ filters })).catch(unless(CONFLICT));
  }

  forget(container: string): Promise<void> {
    return this.layers.forget(container);
  }

  mergedBytes(snapshotId: string, keptLayers: number, depth: number): Promise<number> {
    return this.layers.mergedBytes(this.referenceOf(snapshotId), keptLayers, depth);
  }

  restack(snapshotIds: readonly string[], keptLayers: number): Promise<Stacked[]> {
    return this.layers.restack(
      snapshotIds.map((id) => this.referenceOf(id)),
      keptLayers,
    );
  }

  changes(from: string, to: string): ReturnType<Layers['diff']> {
    return this.layers.diff(from, to);
  }

  filesOf(image: string): ImageFiles {
    return new ImageFiles(this.docker, image, this.config.SESSIONBOXER_INSTALLATION);
  }

  referenceOf(snapshotId: string): string {
    return `${this.repository}:${snapshotId}`;
  }

  private async captureChanges({ previousId, ...capture }: Capture): Promise<Captured> {
    const { trusted, fastPathProblem = '' } = await this.layers.prove(capture.container);
    if (!trusted) {
      const message = `Snapshots on this host would miss what the box writes. ${fastPathProblem} Ask the operator to check SESSIONBOXER_BOX_RUNTIME.`;
      throw new Refusal('conflict', 'host_not_trusted', message);
    }
    const reference = this.referenceOf(capture.snapshotId);
    const previous =
      previousId === undefined
        ? undefined
        : { snapshotId: previousId, reference: this.referenceOf(previousId) };
    const { pausedMs, warnings, leftOut, ...stacked } = await this.layers.capture({
      ...capture,
      reference,
      previous,
    });
    const image = create(SnapshotImageSchema, {
      reference,
      method: SnapshotMethod.INCREMENTAL,
      sizeBytes: stacked.addedBytes,
      pausedMs: Math.round(pausedMs),
      warnings: warnings.slice(0, MAX_WARNINGS),
      leftOut,
    });
    return { image, stacked };
  }

  private async commit(capture: Capture, fallbackReason: string): Promise<Captured | undefined> {
    const place = { repo: this.repository, tag: capture.snapshotId };
    const committed = await plainCommit(this.docker, capture.container, place, capture.filter);
    if (!committed) return undefined;
    const fields = { ...committed, reference: this.referenceOf(place.tag), fallbackReason };
    return { image: create(SnapshotImageSchema, { ...fields, method: SnapshotMethod.COMMIT }) };
  }
}
