const MAGIC_64_BIT_LITTLE_ENDIAN = Buffer.from('\x7fELF\x02\x01', 'latin1');
const SHT_DYNAMIC = 6;
const DT_NEEDED = 1n;
const DYNAMIC_ENTRY_BYTES = 16;

interface Section {
  readonly type: number;
  readonly link: number;
  readonly content: Buffer;
}

/** The shared libraries that a 64-bit Linux program or library names. */
export function neededLibraries(file: Buffer): string[] {
  if (!file.subarray(0, MAGIC_64_BIT_LITTLE_ENDIAN.length).equals(MAGIC_64_BIT_LITTLE_ENDIAN)) {
    throw new Error('Not a 64-bit little-endian ELF file.');
  }
  const sections = sectionsOf(file);
  const dynamic = sections.find(({ type }) => type === SHT_DYNAMIC);
  const strings = dynamic && sections[dynamic.link]?.content;
  if (!dynamic || !strings) return [];

  const names: string[] = [];
  for (let at = 0; at < dynamic.content.length; at += DYNAMIC_ENTRY_BYTES) {
    if (dynamic.content.readBigInt64LE(at) !== DT_NEEDED) continue;
    const start = Number(dynamic.content.readBigUInt64LE(at + 8));
    names.push(strings.toString('utf8', start, strings.indexOf(0, start)));
  }
  return names;
}

/** Replaces a directory's path in place. Slashes fill the rest, so that no offset moves. */
export function relocate(file: Buffer, from: string, to: string): void {
  const length = Buffer.byteLength(from);
  if (Buffer.byteLength(to) > length) throw new Error(`${to} does not fit in place of ${from}.`);
  for (let at = file.indexOf(from); at !== -1; at = file.indexOf(from, at + length)) {
    file.fill('/', at, at + length).write(to, at);
  }
}

function sectionsOf(file: Buffer): Section[] {
  const tableOffset = Number(file.readBigUInt64LE(0x28));
  const headerBytes = file.readUInt16LE(0x3a);
  const count = file.readUInt16LE(0x3c);
  return Array.from({ length: count }, (_, index) => {
    const header = file.subarray(tableOffset + index * headerBytes);
    const offset = Number(header.readBigUInt64LE(0x18));
    const size = Number(header.readBigUInt64LE(0x20));
    return {
      type: header.readUInt32LE(0x04),
      link: header.readUInt32LE(0x28),
      content: file.subarray(offset, offset + size),
    };
  });
}
