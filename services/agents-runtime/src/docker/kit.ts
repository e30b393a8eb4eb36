import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { Inject, Injectable } from '@nestjs/common';
import {
  CONFLICT,
  type Docker,
  KIT_LABEL,
  NOT_FOUND,
  unless,
  withDeadline,
} from '@sessionboxer/docker';
import { Leases } from '@sessionboxer/event-store';
import { KIT_ROOT } from '@sessionboxer/link';
import { CONFIG } from '@sessionboxer/service-kit';
import { create as archive } from 'tar';
import { z } from 'zod';
import type { RuntimeConfig } from '../config.js';
import { Engine } from './engine.js';

/** It is copied last, so a volume that has it is complete. */
const VERSION_FILE = 'VERSION';
const COPY_DEADLINE_MS = 15 * 60_000;

const dated = z.object({ CreatedAt: z.string().optional() }).default({});

/** The kit as a volume. It gets there through the Docker API, so the engine may be remote. */
@Injectable()
export class Kit {
  private readonly version: string;
  private readonly volume: string;
  private installing?: Promise<boolean>;
  /** When the volume that was last seen complete had been made. */
  private completeSince?: string;

  constructor(
    private readonly engine: Engine,
    private readonly leases: Leases,
    @Inject(CONFIG) private readonly config: RuntimeConfig,
  ) {
    this.version = readFileSync(join(config.SESSIONBOXER_KIT_DIR, VERSION_FILE), 'utf8').trim();
    this.volume = engine.nameOf(`kit-${this.version}`);
  }

  mount(access: 'read' | 'write'): Docker.MountSettings {
    return {
      Type: 'volume',
      Source: this.volume,
      Target: KIT_ROOT,
      ReadOnly: access === 'read',
      VolumeOptions: {
        NoCopy: true,
        Labels: { ...this.engine.labels, [KIT_LABEL]: this.version },
        DriverConfig: { Name: 'local', Options: {} },
      },
    };
  }

  /** Looking inside costs a mount, so that is done only for a volume that is new to this process. */
  async isIn(container: Docker.Container): Promise<boolean> {
    const volume = this.engine.docker.getVolume(this.volume);
    const { CreatedAt } = dated.parse(
      await withDeadline(volume.inspect()).catch(unless(NOT_FOUND)),
    );
    if (CreatedAt !== undefined && CreatedAt === this.completeSince) return true;
    const path = `${KIT_ROOT}/${VERSION_FILE}`;
    const found = await withDeadline(container.getArchive({ path })).catch(unless(NOT_FOUND));
    found?.resume();
    if (found) this.completeSince = CreatedAt;
    return found !== undefined;
  }

  /** False if another replica is at it. */
  install(): Promise<boolean> {
    return (this.installing ??= this.fillVolume().finally(() => (this.installing = undefined)));
  }

  /** Docker keeps those that a box still mounts. */
  async removeOtherVersions(): Promise<void> {
    const { docker, labelFilter } = this.engine;
    const filters = { label: [labelFilter, KIT_LABEL] };
    for (const { Name } of (await withDeadline(docker.listVolumes({ filters }))).Volumes) {
      if (Name === this.volume) continue;
      await withDeadline(docker.getVolume(Name).remove()).catch(unless(NOT_FOUND, CONFLICT));
    }
  }

  private async fillVolume(): Promise<boolean> {
    await using lease = await this.leases.tryAcquire('kit');
    if (!lease) return false;

    // Never started: the API writes to a volume only by way of a container.
    const name = this.engine.nameOf('kit-loader');
    const loader = this.engine.docker.getContainer(name);
    const removeLoader = (): Promise<unknown> =>
      withDeadline(loader.remove({ force: true })).catch(unless(NOT_FOUND));
    await removeLoader();
    await withDeadline(
      this.engine.docker.createContainer({
        name,
        Image: this.config.SESSIONBOXER_BOX_IMAGE,
        Cmd: ['true'],
        Labels: this.engine.labels,
        HostConfig: { NetworkMode: 'none', Mounts: [this.mount('write')] },
      }),
    );
    try {
      if (await this.isIn(loader)) return true;
      const files = readdirSync(this.config.SESSIONBOXER_KIT_DIR);
      await this.copy(
        loader,
        files.filter((file) => file !== VERSION_FILE),
      );
      await this.copy(loader, [VERSION_FILE]);
      return true;
    } finally {
      await removeLoader();
    }
  }

  private async copy(loader: Docker.Container, files: string[]): Promise<void> {
    const tar = Readable.from(
      archive({ cwd: this.config.SESSIONBOXER_KIT_DIR, portable: true }, files),
    );
    await withDeadline(loader.putArchive(tar, { path: KIT_ROOT }), COPY_DEADLINE_MS);
  }
}
