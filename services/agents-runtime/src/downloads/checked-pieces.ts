import { create } from '@bufbuild/protobuf';
import {
  type DownloadFailure,
  DownloadFault,
  type DownloadHead,
  type DownloadPiece,
  DownloadPieceSchema,
  LIMITS,
  Refusal,
} from '@sessionboxer/contracts';
import { MAX_DOWNLOAD_BYTES } from '@sessionboxer/link';

const MAX_MESSAGE_LENGTH = 4_000;
const OBJECT_ID = /^([\da-f]{40}|[\da-f]{64})$/;

/** Passes on a head and then as much content as it allows, or throws. A box may send anything. */
export async function* checkedPieces(
  frames: AsyncIterable<DownloadPiece> | Iterable<DownloadPiece>,
): AsyncGenerator<DownloadPiece> {
  let head: DownloadHead | undefined;
  let bytes = 0;
  for await (const { piece } of frames) {
    if (piece.case === 'failure') throw refusalFor(piece.value);
    if (!head) {
      if (piece.case !== 'head' || !isSound(piece.value)) break;
      head = piece.value;
    } else if (piece.case === 'content' && piece.value.length > 0) {
      bytes += piece.value.length;
      if (bytes > (head.sizeBytes ?? MAX_DOWNLOAD_BYTES)) break;
    } else if (piece.case === 'complete' && bytes === (head.sizeBytes ?? bytes)) {
      return;
    } else {
      break;
    }
    yield create(DownloadPieceSchema, { piece });
  }
  throw brokenOff();
}

export function brokenOff(): Refusal {
  const message =
    'The box broke off the download. Try again. If it fails again, stop and resume the session.';
  return new Refusal('conflict', 'download_failed', message);
}

function isSound({ sizeBytes = 0, bases }: DownloadHead): boolean {
  const isSize = Number.isInteger(sizeBytes) && sizeBytes >= 0 && sizeBytes <= MAX_DOWNLOAD_BYTES;
  return isSize && bases.length <= LIMITS.repos && bases.every((id) => OBJECT_ID.test(id));
}

function refusalFor(failure: DownloadFailure): Refusal {
  const message = failure.message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
  switch (failure.fault) {
    case DownloadFault.NO_FILE:
      return new Refusal('not_found', 'file_not_found', message);
    case DownloadFault.BAD_PATH:
      return Refusal.invalidField('path', message);
    case DownloadFault.BAD_BASE:
      return Refusal.invalidField('base', message);
    default:
      return new Refusal('conflict', 'download_failed', message);
  }
}
