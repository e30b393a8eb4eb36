import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, Sealer } from '@sessionboxer/service-kit';
import type { TenantsConfig } from '../config.js';

export interface SealedRow {
  tenantId: string;
  name: string;
  sealed: Buffer;
}

type Place = Pick<SealedRow, 'tenantId' | 'name'>;

/** Seals with the master key, and opens with that or an earlier one. */
@Injectable()
export class Keyring {
  readonly current: Sealer;
  readonly earlier: readonly Sealer[];
  /** Tells this set of keys from another. */
  readonly id: string;

  constructor(@Inject(CONFIG) config: TenantsConfig) {
    const key = config.SESSIONBOXER_MASTER_KEY;
    const others = config.SESSIONBOXER_EARLIER_MASTER_KEYS.filter((other) => !other.equals(key));
    this.current = new Sealer(key, 'vault');
    this.earlier = others.map((other) => new Sealer(other, 'vault'));
    this.id = [this.current, ...this.earlier].map(({ header }) => header.toString('hex')).join('');
  }

  seal({ tenantId, name }: Place, plain: Uint8Array): SealedRow {
    return { tenantId, name, sealed: this.current.seal(plain, `${tenantId}/${name}`) };
  }

  /** Nothing, if none of the keys has sealed it, or it is damaged. */
  open({ tenantId, name, sealed }: SealedRow): Buffer | undefined {
    const sealer = [this.current, ...this.earlier].find((each) => each.canOpen(sealed));
    try {
      return sealer?.open(sealed, `${tenantId}/${name}`);
    } catch {
      return undefined;
    }
  }
}
