const NEWLINE = 0x0a;

/** Stands for a line that passed the limit. The rest of that line is skipped. */
export const OVERLONG = Symbol('overlong line');

/** Yields the lines of a UTF-8 stream that are not blank, in linear time. */
export async function* readLines(
  source: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<string | typeof OVERLONG, void, undefined> {
  let parts: Buffer[] = [];
  let bytes = 0;
  const takeLine = (): string => {
    const line = Buffer.concat(parts).toString();
    parts = [];
    bytes = 0;
    return line.trim();
  };

  for await (const chunk of source) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      if (bytes <= maxBytes) {
        parts.push(chunk.subarray(start, end));
        bytes += end - start;
        if (bytes > maxBytes) {
          parts = [];
          yield OVERLONG;
        }
      }
      start = end + 1;
      const line = newline === -1 ? '' : takeLine();
      if (line) yield line;
    }
  }
  const last = takeLine();
  if (last) yield last;
}
