import { Refusal } from '@sessionboxer/contracts';
import { MASK, type Secrets } from '@sessionboxer/service-kit';
import {
  BLOCK_BYTES,
  linkFieldOf,
  nameOf,
  padded,
  paxRecords,
  sign,
  sizeOf,
  typeOf,
  untilNul,
} from './tar-format.js';

const MAX_NAMED_FILES = 10;
/** Docker itself reads no more. */
const MAX_RECORDS_BYTES = 1024 * 1024;
const DESCRIBES_NEXT = ['x', 'g', 'L', 'K'];
const WITHOUT_CONTENT = ['1', '2', '3', '4', '5', '6'];
const HARD_LINK = '1';
const WHITEOUT = /(^|\/)\.wh\.[^/]*$/;

/** What records have said about the member that comes next. */
interface Announced {
  path?: Buffer;
  size?: number;
  hasSecret?: boolean;
  hasSecretLink?: boolean;
}

/**
 * Masks known secrets in a tar archive as it passes: in content, link targets and attributes. No
 * length changes, so sizes that were told in advance stay true.
 */
export class ArchiveMask {
  private readonly files = new Set<string>();
  private hasUnnamedFiles = false;
  private announced: Announced = {};
  private member = { path: '', leftBytes: 0, paddingBytes: 0, overhang: 0 };

  constructor(private readonly secrets: Secrets) {}

  get warnings(): string[] {
    const named = [...this.files].map(
      (path) => `${path} held a secret, which is masked with ${MASK}.`,
    );
    return this.hasUnnamedFiles
      ? [...named, 'More files held a secret, which is masked too.']
      : named;
  }

  /** Throws at a secret in a name: masked, the file could replace another, or escape its removal. */
  async *pass(archive: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of archive) {
      const bytes = Buffer.concat([rest, chunk]);
      let done = 0;
      for (let step = this.take(bytes); step > 0; step = this.take(bytes.subarray(done)))
        done += step;
      rest = bytes.subarray(done);
      if (done > 0) yield bytes.subarray(0, done);
    }
    if (rest.length + this.member.leftBytes > 0) throw new Error('The archive broke off.');
  }

  /** Masks in place, and answers how many bytes are done with: 0 if it needs more. */
  private take(bytes: Buffer): number {
    const { member } = this;
    if (member.leftBytes > 0) return this.takeContent(bytes.subarray(0, member.leftBytes));
    if (member.paddingBytes > 0) {
      const count = Math.min(member.paddingBytes, bytes.length);
      member.paddingBytes -= count;
      return count;
    }
    if (bytes.length < BLOCK_BYTES) return 0;
    const header = bytes.subarray(0, BLOCK_BYTES);
    if (!DESCRIBES_NEXT.includes(typeOf(header))) return this.takeHeader(header);

    const size = sizeOf(header);
    if (size > MAX_RECORDS_BYTES) throw new Error('A file has too many attributes to be searched.');
    if (bytes.length < BLOCK_BYTES + padded(size)) return 0;
    this.takeRecords(typeOf(header), bytes.subarray(BLOCK_BYTES, BLOCK_BYTES + size));
    return BLOCK_BYTES + padded(size);
  }

  private takeContent(content: Buffer): number {
    const { member, secrets } = this;
    const openBytes = content.length < member.leftBytes ? Math.max(0, secrets.longestBytes - 1) : 0;
    const cut = content.length - openBytes;
    if (cut <= 0) return 0;
    const { isHit, overhang } = secrets.mask(content, cut, member.overhang);
    if (isHit) this.note(member.path);
    member.overhang = overhang;
    member.leftBytes -= cut;
    return cut;
  }

  private takeRecords(type: string, body: Buffer): void {
    const records =
      type === 'L' || type === 'K'
        ? [{ key: Buffer.from(type === 'L' ? 'path' : 'linkpath'), value: untilNul(body) }]
        : paxRecords(body);
    const { announced, secrets } = this;
    for (const { key, value } of records) {
      const name = key.toString();
      if (name === 'path') announced.path = Buffer.from(value);
      else if (name === 'size') announced.size = Number(value.toString());
      else if (name === 'linkpath') announced.hasSecretLink = secrets.mask(value).isHit;
      else if (
        name.includes('.xattr.') &&
        [key, value].filter((it) => secrets.mask(it).isHit).length > 0
      )
        announced.hasSecret = true;
    }
  }

  private takeHeader(header: Buffer): number {
    const {
      path: name = nameOf(header),
      size = sizeOf(header),
      hasSecret,
      hasSecretLink,
    } = this.announced;
    const path = `/${name.toString().replace(/^\.?\//, '')}`;
    const [type, link] = [typeOf(header), linkFieldOf(header)];
    // The field holds the first 100 bytes of a long target, which may end within the secret.
    if (hasSecretLink) untilNul(link).fill(MASK);
    const isLinkMasked = this.secrets.mask(link).isHit || hasSecretLink === true;
    // A whiteout removes a name that a lower layer holds already, and is how that is mended.
    const isInName = !WHITEOUT.test(path) && this.secrets.occurIn(Buffer.from(path));
    if (isInName || (isLinkMasked && type === HARD_LINK)) {
      const message = `The name of ${this.secrets.maskText(path)} holds a secret, which cannot be masked there. Rename or remove it, and try again.`;
      throw new Refusal('conflict', 'secret_in_name', message);
    }
    if (isLinkMasked) sign(header);
    if (isLinkMasked || hasSecret) this.note(path);

    const leftBytes = WITHOUT_CONTENT.includes(type) ? 0 : size;
    this.member = { path, leftBytes, paddingBytes: padded(leftBytes) - leftBytes, overhang: 0 };
    this.announced = {};
    return BLOCK_BYTES;
  }

  private note(path: string): void {
    if (this.files.size < MAX_NAMED_FILES) this.files.add(path);
    else if (!this.files.has(path)) this.hasUnnamedFiles = true;
  }
}
