import { Header } from 'tar';

const BLOCK_BYTES = 512;

export function archiveHeader(path: string, size: number): Buffer {
  const block = Buffer.alloc(BLOCK_BYTES);
  new Header({ path, size, type: 'File', mode: 0o644, uid: 0, gid: 0, mtime: new Date(0) }).encode(
    block,
  );
  return block;
}

export function archivePadding(size: number): Buffer {
  return Buffer.alloc((BLOCK_BYTES - (size % BLOCK_BYTES)) % BLOCK_BYTES);
}

export function archiveFile(path: string, content: Buffer | string): Buffer {
  const bytes = Buffer.from(content);
  return Buffer.concat([archiveHeader(path, bytes.length), bytes, archivePadding(bytes.length)]);
}

export function archiveEnd(): Buffer {
  return Buffer.alloc(2 * BLOCK_BYTES);
}
