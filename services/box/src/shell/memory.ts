import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';

import * as z from 'zod';

import { parseJson } from '../system/json.js';

/** The texts of a message's blocks, its context among them. */
const message = z.array(z.string());
export type Message = z.infer<typeof message>;

/** One conversation's messages, one to a line of a file that snapshots carry along. */
export class Memory {
  private readonly file: string;

  constructor(
    private readonly folder: string,
    conversationId: string,
  ) {
    this.file = `${folder}/${encodeURIComponent(conversationId)}.jsonl`;
  }

  get exists(): boolean {
    return existsSync(this.file);
  }

  read(): Message[] {
    if (!this.exists) return [];
    const lines = readFileSync(this.file, 'utf8').split('\n');
    return lines.map((line) => parseJson(message, line)).filter((entry) => entry !== undefined);
  }

  add(entry: Message): void {
    mkdirSync(this.folder, { recursive: true });
    // The newline leads, so that a line which a snapshot caught half-written spoils no other.
    appendFileSync(this.file, `\n${JSON.stringify(entry)}`);
  }
}
