/** Far below the daemon's limit for a message, however long a line of the reply is. */
const MAX_CHUNK_CHARS = 1024 * 1024;

/** The shell agent's reply to one message, sent as it is written. */
export class Reply {
  private isAtLineStart = true;

  constructor(private readonly send: (text: string) => Promise<void>) {}

  async write(text: string): Promise<void> {
    if (text) this.isAtLineStart = text.endsWith('\n');
    for (let start = 0; start < text.length; start += MAX_CHUNK_CHARS) {
      await this.send(text.slice(start, start + MAX_CHUNK_CHARS));
    }
  }

  /** On a line of its own, whatever came before. */
  writeLine(text: string): Promise<void> {
    return this.write(`${this.isAtLineStart ? '' : '\n'}${text}\n`);
  }
}
