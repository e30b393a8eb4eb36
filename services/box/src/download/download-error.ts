import type { DownloadFault } from '@sessionboxer/contracts';

/** The request is at fault, in a way that the API has a status for. */
export class DownloadError extends Error {
  constructor(
    readonly fault: DownloadFault,
    message: string,
  ) {
    super(message);
  }
}
