import { Refusal } from '@sessionboxer/contracts';
import { Parser } from 'tar';

const WHITEOUT = /(^|\/)\.wh\./;

/**
 * Passes an exported archive on, chunk by chunk. It throws where importing that would lose files
 * without a word, since the old box is removed afterwards.
 */
export async function* checkedExport(
  archive: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const parser = new Parser();
  // The parser is never told that the input is over, so only the archive's own end mark ends it.
  let isWhole = false;
  for await (const chunk of archive) {
    parser.push(chunk);
    for (let event = parser.next(); event; event = parser.next()) {
      if (event.type === 'end') isWhole = true;
      if (event.type === 'entry' && WHITEOUT.test(event.entry.path)) {
        const message = `No image can hold /${event.entry.path}: Docker reads a name that begins with ".wh." as a deletion. Rename it, and rebuild again.`;
        throw new Refusal('conflict', 'whiteout_name', message);
      }
    }
    yield chunk;
  }
  if (isWhole) return;
  const message =
    "Docker's export broke off. Ask the operator to check its disk, and rebuild again.";
  throw new Refusal('conflict', 'export_incomplete', message);
}
