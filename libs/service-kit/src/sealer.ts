import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const FORMAT = 1;
const KEY_ID_BYTES = 4;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const HEADER_BYTES = 1 + KEY_ID_BYTES;

/**
 * Seals bytes with AES-256-GCM, as: format, key id, nonce, ciphertext, tag. The `place` that they
 * are sealed for is authenticated, so a sealed value that is copied to another row does not open.
 */
export class Sealer {
  private readonly key: Buffer;
  /** All that this seals begins with it. */
  readonly header: Buffer;

  /** Each `purpose` gets a key of its own from the one secret. */
  constructor(secret: Buffer | string, purpose: string) {
    const derived = Buffer.from(hkdfSync('sha256', secret, '', purpose, 32 + KEY_ID_BYTES));
    this.key = derived.subarray(0, 32);
    this.header = Buffer.concat([Buffer.of(FORMAT), derived.subarray(32)]);
  }

  seal(plain: Uint8Array, place: string): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce).setAAD(Buffer.from(place));
    const body = Buffer.concat([cipher.update(plain), cipher.final()]);
    return Buffer.concat([this.header, nonce, body, cipher.getAuthTag()]);
  }

  /** Whether it was sealed with this key, as opposed to an earlier or a mistyped one. */
  canOpen(sealed: Buffer): boolean {
    return sealed.subarray(0, HEADER_BYTES).equals(this.header);
  }

  open(sealed: Buffer, place: string): Buffer {
    if (!this.canOpen(sealed)) throw new Error('It was sealed with another key.');
    const bodyStart = HEADER_BYTES + NONCE_BYTES;
    const nonce = sealed.subarray(HEADER_BYTES, bodyStart);
    const decipher = createDecipheriv('aes-256-gcm', this.key, nonce, { authTagLength: TAG_BYTES })
      .setAAD(Buffer.from(place))
      .setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([
      decipher.update(sealed.subarray(bodyStart, -TAG_BYTES)),
      decipher.final(),
    ]);
  }
}
