import { createHash, randomBytes } from 'node:crypto';
import { type Timestamp, timestampMs } from '@bufbuild/protobuf/wkt';
import { Refusal } from '@sessionboxer/contracts';

/** A new key or invitation. Only its hash is stored. */
export interface Minted {
  readonly id: string;
  readonly secret: string;
  readonly nowMs: number;
}

export function mint(id: string): Minted {
  return { id, secret: `sbx_${randomBytes(32).toString('base64url')}`, nowMs: Date.now() };
}

/** A fast hash is enough: a secret is 256 random bits, which no one can guess from it. */
export function hashOf(secret: string): Buffer {
  return createHash('sha256').update(secret).digest();
}

export function hasExpired({ expiresAt }: { expiresAt?: Timestamp }, nowMs: number): boolean {
  return expiresAt !== undefined && timestampMs(expiresAt) <= nowMs;
}

/** The first request's secret is not stored, and another would leave that request with a dead one. */
export function refuseRepeat(issued: readonly { id: string }[], id: string): void {
  if (!issued.some((it) => it.id === id)) return;
  const message = `That request has made ${id} already. Repeat it for its answer, or use a new Idempotency-Key.`;
  throw new Refusal('conflict', 'already_issued', message);
}
