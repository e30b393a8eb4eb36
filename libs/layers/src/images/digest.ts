import { createHash } from 'node:crypto';

export function digestOf(content: string): string {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}

/** Hashes and counts bytes on their way elsewhere. */
export class Digester {
  private readonly hash = createHash('sha256');
  size = 0;

  async *pass(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.hash.update(chunk);
      this.size += chunk.length;
      yield chunk;
    }
  }

  get digest(): string {
    return `sha256:${this.hash.copy().digest('hex')}`;
  }
}
