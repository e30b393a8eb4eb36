/** A UTF-16 unit takes at most 3 bytes, which leaves a record room for a tool call's fields. */
const MAX_PIECE_CHARS = 24_000;

/** Cuts text that arrives in chunks into well-formed pieces that each fit a record. */
export class TextCutter {
  /** The first half of a surrogate pair, whose second half may open the next chunk. */
  private half = '';

  cut(chunk: string): string[] {
    const text = this.half + chunk;
    const pieces: string[] = [];
    let start = 0;
    for (let end = pieceEnd(text, 0); end > start; start = end, end = pieceEnd(text, end)) {
      pieces.push(text.slice(start, end).toWellFormed());
    }
    this.half = text.slice(start);
    return pieces;
  }

  /** What is left when no chunk will follow. */
  finish(): string[] {
    const rest = this.half.toWellFormed();
    this.half = '';
    return rest ? [rest] : [];
  }
}

/** Well-formed, and ending in an ellipsis if it had to be cut. */
export function shorten(text: string, maxChars: number = MAX_PIECE_CHARS): string {
  if (text.length <= maxChars) return text.toWellFormed();
  return `${text.slice(0, outsidePair(text, maxChars - 1)).toWellFormed()}…`;
}

function pieceEnd(text: string, start: number): number {
  const end = Math.min(start + MAX_PIECE_CHARS, text.length);
  return end > start ? outsidePair(text, end) : end;
}

function outsidePair(text: string, end: number): number {
  const last = text.charCodeAt(end - 1);
  return last >= 0xd800 && last <= 0xdbff ? end - 1 : end;
}
