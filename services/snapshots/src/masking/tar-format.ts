// A tar library decodes what it reads. These give the archive's own bytes, to be changed in place.

export const BLOCK_BYTES = 512;

const SPACE = 0x20;
const USTAR = 'ustar\x0000';

export function padded(bytes: number): number {
  return Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;
}

export function untilNul(field: Buffer): Buffer {
  const end = field.indexOf(0);
  return end < 0 ? field : field.subarray(0, end);
}

export function typeOf(header: Buffer): string {
  return String.fromCharCode(header.readUInt8(156));
}

export function nameOf(header: Buffer): Buffer {
  const name = untilNul(header.subarray(0, 100));
  if (header.readUInt8(345) === 0 || header.toString('latin1', 257, 265) !== USTAR) return name;
  return Buffer.concat([untilNul(header.subarray(345, 500)), Buffer.from('/'), name]);
}

export function linkFieldOf(header: Buffer): Buffer {
  return header.subarray(157, 257);
}

/** Octal, or base 256 if the first bit is set. */
export function sizeOf(header: Buffer): number {
  if (header.readUInt8(124) >= 0x80) return Number(header.readBigUInt64BE(128));
  return Number.parseInt(header.toString('latin1', 124, 136), 8) || 0;
}

/** Gives a header that was changed its checksum. */
export function sign(header: Buffer): void {
  const sum = header.fill(SPACE, 148, 156).reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148, 'latin1');
}

/** Each is `<its length> <key>=<value>\n`. */
export function paxRecords(body: Buffer): { key: Buffer; value: Buffer }[] {
  const records: { key: Buffer; value: Buffer }[] = [];
  for (let start = 0; start < body.length;) {
    const space = body.indexOf(SPACE, start);
    const equals = body.indexOf('=', space);
    const end = start + Number(body.toString('latin1', start, space));
    if (!(start < space && space < equals && equals < end && end <= body.length)) {
      throw new Error('The archive has a malformed record.');
    }
    records.push({
      key: body.subarray(space + 1, equals),
      value: body.subarray(equals + 1, end - 1),
    });
    start = end;
  }
  return records;
}
