const KEPT_CHARS = 2000;
const KEPT_LINES = 10;

/** The last words of a program, for the message that reports its failure. */
export class StderrTail {
  private text = '';

  add(text: string): void {
    this.text = (this.text + text).slice(-KEPT_CHARS);
  }

  /** The sentence, followed by the last lines as a terminal would show them, if there are any. */
  after(sentence: string): string {
    const lines = this.text
      .split('\n')
      .map((line) => line.trimEnd().split('\r').at(-1))
      .filter(Boolean)
      .slice(-KEPT_LINES);
    return lines.length === 0 ? sentence : [`${sentence} Its last output:`, ...lines].join('\n');
  }
}
