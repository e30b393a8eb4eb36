import type { MessageInitShape } from '@bufbuild/protobuf';
import type { DownloadPieceSchema } from '@sessionboxer/contracts';
import { MAX_DOWNLOAD_PIECE_BYTES } from '@sessionboxer/link';

export type Piece = NonNullable<MessageInitShape<typeof DownloadPieceSchema>['piece']>;

export async function* contentOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Piece> {
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += MAX_DOWNLOAD_PIECE_BYTES)
      yield { case: 'content', value: chunk.subarray(start, start + MAX_DOWNLOAD_PIECE_BYTES) };
  }
}
