import type { MessageInitShape } from '@bufbuild/protobuf';
import type { OutputSchema, Tokens } from '@sessionboxer/contracts';

import type { Fact } from '../link/journal.js';
import { CostMeter } from './cost-meter.js';
import { shorten, TextCutter } from './text.js';
import { type ToolCallNews, ToolCallTracker } from './tool-call.js';
import { textOf, type ToolCallUpdate, type Update } from './updates.js';

type Piece = NonNullable<MessageInitShape<typeof OutputSchema>['piece']>;
type PlanEntries = Extract<Update, { sessionUpdate: 'plan' }>['entries'];

const MAX_TRACKED_TOOL_CALLS = 1000;
const MAX_PLAN_STEPS = 200;
const MAX_PLAN_CHARS = 36_000;
const MAX_PLAN_STATUS_CHARS = 16;
const MAX_JUNK_SAMPLE_CHARS = 200;
const HOLD_OPENING_MS = 500;

/** Turns what an agent says in one turn into facts that each fit a record. */
export class TurnOutput {
  /**
   * Codex says that its thread has failed, words the reason as a message without an id, and may
   * then end the turn as if all were well. Set from then on, to those words.
   */
  failure: string | undefined;
  private readonly cutters = { text: new TextCutter(), thought: new TextCutter() };
  private readonly toolCalls = new Map<string, ToolCallTracker>();
  private hasWarnedOfJunk = false;
  private messageId: string | undefined;
  /**
   * Claude sends a provider's refusal as a message of one chunk, and then fails the prompt. So a
   * message's first chunk waits for what comes next, lest a refusal look like an answer.
   */
  private opening: { text: string; timer: NodeJS.Timeout } | undefined;

  constructor(
    private readonly record: (fact: Fact) => void,
    private readonly cost = new CostMeter(),
  ) {}

  add(update: Update): void {
    if (update.sessionUpdate !== 'usage_update') this.releaseOpening();
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        this.addMessageChunk(textOf(update.content), update.messageId);
        break;
      case 'agent_thought_chunk':
        this.write('thought', textOf(update.content));
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.emitToolCall(this.trackerOf(update).follow(update));
        break;
      case 'plan':
        this.addPlan(update.entries);
        break;
      case 'notice':
        if (update.severity === 'info') break;
        this.warn([update.title, update.description].filter(Boolean).join(': '));
        break;
      case 'session_info_update':
        this.failure ??= '';
        break;
      case 'usage_update':
        this.record({
          case: 'usage',
          value: {
            contextUsedTokens: update.used,
            contextSizeTokens: update.size,
            addedCostUsd:
              update.cost?.currency === 'USD' ? this.cost.riseTo(update.cost.amount) : undefined,
          },
        });
    }
  }

  count(tokens: Tokens | undefined): void {
    if (tokens) this.record({ case: 'report', value: { news: { case: 'tokens', value: tokens } } });
  }

  warn(warning: string): void {
    this.releaseOpening();
    this.emit({ case: 'warning', value: shorten(warning) });
  }

  skipJunk(line: string): void {
    if (this.hasWarnedOfJunk) return;
    this.hasWarnedOfJunk = true;
    const sample = shorten(line, MAX_JUNK_SAMPLE_CHARS);
    this.warn(`The agent printed lines that are not ACP, which were skipped. The first: ${sample}`);
  }

  /** Keeps a message that has only just begun out of the transcript, if it passes the test. */
  withdrawOpening(test: (text: string) => boolean): string | undefined {
    return this.opening && test(this.opening.text.trim()) ? this.takeOpening() : undefined;
  }

  get hasOpenToolCalls(): boolean {
    return this.toolCalls.values().some(({ isOpen }) => isOpen);
  }

  failOpenToolCalls(): void {
    for (const tracker of this.toolCalls.values()) this.emitToolCall(tracker.failIfOpen());
  }

  finish(): void {
    this.releaseOpening();
    for (const kind of ['text', 'thought'] as const) {
      for (const value of this.cutters[kind].finish()) this.emit({ case: kind, value });
    }
    for (const tracker of this.toolCalls.values()) this.emitToolCall(tracker.finish());
  }

  private addMessageChunk(text: string, messageId: string | null | undefined): void {
    if (!messageId && this.failure !== undefined) {
      this.failure = shorten(this.failure + text).trim();
      return;
    }
    if (!messageId || messageId === this.messageId) {
      this.write('text', text);
      return;
    }
    this.messageId = messageId;
    this.opening = { text, timer: setTimeout(() => this.releaseOpening(), HOLD_OPENING_MS) };
  }

  private takeOpening(): string {
    const { text = '', timer } = this.opening ?? {};
    clearTimeout(timer);
    this.opening = undefined;
    return text;
  }

  releaseOpening(): void {
    this.write('text', this.takeOpening());
  }

  private addPlan(entries: PlanEntries): void {
    const shown = entries.slice(0, MAX_PLAN_STEPS);
    const steps = shown.map(({ content, status }) => ({
      text: shorten(content, Math.floor(MAX_PLAN_CHARS / shown.length)),
      status: shorten(status, MAX_PLAN_STATUS_CHARS),
    }));
    this.emit({ case: 'plan', value: { steps } });
  }

  private trackerOf({ toolCallId }: ToolCallUpdate): ToolCallTracker {
    const tracker = this.toolCalls.get(toolCallId) ?? new ToolCallTracker(toolCallId);
    this.toolCalls.set(toolCallId, tracker);
    const [oldest = ''] = this.toolCalls.keys();
    if (this.toolCalls.size > MAX_TRACKED_TOOL_CALLS) this.toolCalls.delete(oldest);
    return tracker;
  }

  private write(kind: 'text' | 'thought', chunk: string): void {
    for (const value of this.cutters[kind].cut(chunk)) this.emit({ case: kind, value });
  }

  private emitToolCall(news: ToolCallNews[]): void {
    for (const value of news) this.emit({ case: 'toolCall', value });
  }

  private emit(piece: Piece): void {
    this.record({ case: 'output', value: { piece } });
  }
}
