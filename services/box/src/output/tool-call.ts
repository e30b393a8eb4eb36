import { hash } from 'node:crypto';

import type { MessageInitShape } from '@bufbuild/protobuf';
import type { ToolCallSchema } from '@sessionboxer/contracts';

import { shorten, TextCutter } from './text.js';
import { textOf, type ToolCallUpdate, type ToolContent } from './updates.js';

export type ToolCallNews = MessageInitShape<typeof ToolCallSchema>;

const MAX_ID_CHARS = 256;
const MAX_TITLE_CHARS = 2000;
const MAX_WORD_CHARS = 64;
const MAX_INPUT_CHARS = 16_000;

/** Follows one tool call. ACP replaces a call's content with each update; a transcript appends. */
export class ToolCallTracker {
  private readonly id: string;
  private readonly cutter = new TextCutter();
  private status = 'pending';
  /** False for late news of a call that an earlier turn left running. */
  private beganHere = false;
  /** Content from before the call ran: mostly its input again, so shown only if nothing else is. */
  private preview = '';
  private previewIsDiff = false;
  private hasOutput = false;
  /** A digest stands in for the content that was last sent, which may be huge. */
  private sent = { chars: 0, digest: digestOf('') };

  constructor(id: string) {
    this.id = shorten(id, MAX_ID_CHARS);
  }

  get isOpen(): boolean {
    return this.beganHere && ['pending', 'in_progress'].includes(this.status);
  }

  follow(update: ToolCallUpdate): ToolCallNews[] {
    this.beganHere ||= update.sessionUpdate === 'tool_call';
    this.status = update.status ?? this.status;
    const output = this.newOutput(update);
    this.hasOutput ||= output !== '';

    const input = update.rawInput === undefined ? undefined : JSON.stringify(update.rawInput);
    const opening = {
      title: field(update.title, MAX_TITLE_CHARS),
      kind: field(update.kind, MAX_WORD_CHARS),
      input: field(input, MAX_INPUT_CHARS),
    };
    const closing = { status: field(update.status, MAX_WORD_CHARS) };
    const pieces = this.cutter.cut(output);
    const hasFields = Object.values({ ...opening, ...closing }).some(Boolean);
    if (pieces.length === 0 && hasFields) pieces.push('');

    return pieces.map((piece, index) => ({
      id: this.id,
      output: piece,
      ...(index === 0 && opening),
      ...(index === pieces.length - 1 && closing),
    }));
  }

  finish(): ToolCallNews[] {
    return this.cutter.finish().map((output) => ({ id: this.id, output }));
  }

  failIfOpen(): ToolCallNews[] {
    if (!this.isOpen) return [];
    this.status = 'failed';
    return [{ id: this.id, status: this.status }];
  }

  private newOutput({ content, rawOutput, _meta }: ToolCallUpdate): string {
    if (_meta) return _meta.terminal_output_delta.data;

    const text = content?.map(render).join('\n') ?? '';
    if (this.status === 'pending') {
      if (content) [this.preview, this.previewIsDiff] = [text, content.some(isDiff)];
      return '';
    }
    if (text) return this.unsentPartOf(text);
    if (this.hasOutput || this.status === 'in_progress') return '';
    // An edit's diff says more than the tool's word that it was made.
    if (this.previewIsDiff && this.status === 'completed') return this.unsentPartOf(this.preview);
    return this.unsentPartOf(renderRaw(rawOutput) || this.preview);
  }

  private unsentPartOf(text: string): string {
    const { chars, digest } = this.sent;
    this.sent = { chars: text.length, digest: digestOf(text) };
    return digestOf(text.slice(0, chars)) === digest ? text.slice(chars) : `\n${text}`;
  }
}

function field(value: string | null | undefined, maxChars: number): string | undefined {
  return value ? shorten(value, maxChars) : undefined;
}

function digestOf(text: string): string {
  return hash('sha256', text);
}

function isDiff({ type }: ToolContent): boolean {
  return type === 'diff';
}

function render(item: ToolContent): string {
  if (item.type === 'content') return textOf(item.content);
  return [item.path, ...marked('-', item.oldText), ...marked('+', item.newText)].join('\n');
}

function marked(sign: string, text: string | null | undefined): string[] {
  if (!text) return [];
  const lines = text.replace(/\n$/, '').split('\n');
  return lines.map((line) => sign + line);
}

function renderRaw(output: unknown): string {
  if (output === undefined || output === null) return '';
  return typeof output === 'string' ? output : JSON.stringify(output);
}
