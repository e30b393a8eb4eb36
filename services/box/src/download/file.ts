import { createReadStream } from 'node:fs';
import { open, readlink } from 'node:fs/promises';
import { isAbsolute } from 'node:path';

import { DownloadFault } from '@sessionboxer/contracts';
import { MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_PIECE_BYTES, WORKSPACE } from '@sessionboxer/link';

import { DownloadError } from './download-error.js';
import { contentOf, type Piece } from './pieces.js';

/** Linux's flag for a handle that only names a file: it opens no device, and waits for no FIFO. */
const O_PATH = 0o10000000;

/** The file is opened first and judged by its handle, so no link can change after the check. */
export async function* readWorkspaceFile(path: string): AsyncGenerator<Piece> {
  const missing = new DownloadError(
    DownloadFault.NO_FILE,
    `${WORKSPACE} has no such file. Check the path, and that no link on it leads elsewhere.`,
  );
  await using handle = await open(isAbsolute(path) ? path : `${WORKSPACE}/${path}`, O_PATH).catch(
    () => {
      throw missing;
    },
  );
  const byHandle = `/proc/self/fd/${handle.fd}`;
  if (!`${await readlink(byHandle)}/`.startsWith(`${WORKSPACE}/`)) throw missing;

  const stats = await handle.stat();
  if (!stats.isFile())
    throw new DownloadError(
      DownloadFault.BAD_PATH,
      'it is no regular file. Pack a folder with tar first.',
    );
  if (stats.size > MAX_DOWNLOAD_BYTES)
    throw new DownloadError(
      DownloadFault.BAD_PATH,
      `the file has over ${MAX_DOWNLOAD_BYTES} bytes. Compress or split it first.`,
    );

  yield { case: 'head', value: { sizeBytes: stats.size } };
  if (stats.size === 0) return;
  yield* contentOf(
    createReadStream(byHandle, { end: stats.size - 1, highWaterMark: MAX_DOWNLOAD_PIECE_BYTES }),
  );
}
