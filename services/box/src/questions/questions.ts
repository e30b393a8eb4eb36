import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';

import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  type Answer,
  AnswerOutcome,
  type FieldSchema,
  LIMITS,
  type QuestionKind,
  QuestionSchema,
} from '@sessionboxer/contracts';
import { MAX_RECORD_BYTES } from '@sessionboxer/link';

import type { News } from '../link/journal.js';
import { shorten } from '../output/text.js';

const MAX_TEXT_CHARS = 36_000;
const MAX_CARD_BYTES = MAX_RECORD_BYTES - 1024;

export type FieldInit = Exclude<MessageInitShape<typeof FieldSchema>, { $typeName: string }>;

export interface Card {
  kind: QuestionKind;
  text: string;
  fields?: FieldInit[];
}

export type Reply = Pick<Answer, 'outcome' | 'values'>;

const DECLINED: Reply = { outcome: AnswerOutcome.DECLINED };
const CANCELLED: Reply = { outcome: AnswerOutcome.CANCELLED };

/** An agent's requests that wait for a person. While nobody is there to ask, they are declined. */
export class Questions {
  private readonly waiting = new Map<string, (reply: Reply) => void>();
  private beforeAsking: (() => void) | undefined;

  constructor(private readonly report: (news: News) => void) {}

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  open(beforeAsking: () => void): void {
    this.beforeAsking = beforeAsking;
  }

  /** The end of the turn settles the cards, so this reports nothing. */
  close(): void {
    this.beforeAsking = undefined;
    for (const id of this.waiting.keys()) this.end(id, CANCELLED);
  }

  async ask(card: Card, withdrawal: AbortSignal): Promise<Reply> {
    const id = randomUUID();
    const text = shorten(card.text, MAX_TEXT_CHARS);
    const question = create(QuestionSchema, { ...card, id, text });
    const fits = toBinary(QuestionSchema, question).length <= MAX_CARD_BYTES;
    if (!this.beforeAsking || !fits || this.waiting.size >= LIMITS.openQuestions) return DECLINED;

    this.beforeAsking();
    this.report({ case: 'question', value: question });
    const reply = new Promise<Reply>((resolve) => this.waiting.set(id, resolve));
    using _withdrawal = addAbortListener(withdrawal, () => {
      if (this.end(id, CANCELLED)) this.report({ case: 'withdrawn', value: id });
    });
    return await reply;
  }

  /** Orders repeat, so an answer may come again. */
  settle(answer: Answer): void {
    this.end(answer.questionId, answer);
  }

  private end(id: string, reply: Reply): boolean {
    this.waiting.get(id)?.(reply);
    return this.waiting.delete(id);
  }
}
