import { clone } from '@bufbuild/protobuf';
import { type SnapshotImage, SnapshotImageSchema } from '@sessionboxer/contracts';
import type { LayerFilter } from '@sessionboxer/layers';
import { changeStrings, type Secrets } from '@sessionboxer/service-kit';
import { ArchiveMask } from './archive-mask.js';

/** Keeps a tenant's secrets out of one snapshot, however its layer is made. */
export class SnapshotMask {
  /** Unset if there is nothing to search for. */
  readonly filter?: LayerFilter;
  private lastPass?: ArchiveMask;

  constructor(private readonly secrets: Secrets) {
    if (secrets.isEmpty) return;
    this.filter = (archive) => (this.lastPass = new ArchiveMask(secrets)).pass(archive);
  }

  withWarnings(image: SnapshotImage): SnapshotImage {
    const warnings = [...(this.lastPass?.warnings ?? []), ...image.warnings];
    // The name of a file that was left out may hold a secret.
    const masked = clone(SnapshotImageSchema, { ...image, warnings });
    changeStrings(SnapshotImageSchema, masked, (text) => this.secrets.maskText(text));
    return masked;
  }
}
