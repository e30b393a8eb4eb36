import {
  AnswerOutcome,
  type Field,
  FieldType,
  present,
  type Question,
  QuestionKind,
  type Settlement,
} from '@sessionboxer/contracts';
import { z } from 'zod';
import { choiceView, presentChoice } from '../offers/offer.view.js';
import { authorView, presentAuthor } from '../shapes/author.js';
import { Words } from '../shapes/words.js';

const kinds = new Words([
  ['form', QuestionKind.FORM],
  ['plan', QuestionKind.PLAN],
]);

const types = new Words([
  ['text', FieldType.TEXT],
  ['number', FieldType.NUMBER],
  ['integer', FieldType.INTEGER],
  ['boolean', FieldType.BOOLEAN],
  ['choice', FieldType.CHOICE],
  ['choices', FieldType.CHOICES],
]);

const outcomes = new Words([
  ['answered', AnswerOutcome.ANSWERED],
  ['declined', AnswerOutcome.DECLINED],
  ['cancelled', AnswerOutcome.CANCELLED],
]);

const fieldView = z.object({
  id: z.string(),
  type: types.word,
  title: z.string().nullable(),
  description: z.string().nullable(),
  required: z.boolean(),
  choices: z.array(choiceView),
  min: z.number().nullable().describe("Of a number, a text's length, or how many are chosen."),
  max: z.number().nullable(),
});

export const questionView = z
  .object({
    id: z.string(),
    state: z.literal('open'),
    kind: kinds.word,
    text: z.string(),
    fields: z.array(fieldView),
  })
  .meta({ id: 'Question' });

export const settlementView = z
  .object({
    id: z.string(),
    state: outcomes.word,
    values: z.record(z.string(), z.unknown()).nullable(),
    settledBy: authorView.nullable(),
  })
  .meta({ id: 'SettledQuestion' });

export type QuestionView = z.output<typeof questionView>;
export type SettlementView = z.output<typeof settlementView>;

export function presentQuestion({ id, kind, text, fields }: Question): QuestionView {
  return { id, state: 'open', kind: kinds.of(kind), text, fields: fields.map(presentField) };
}

export function presentSettlement({ answer, author }: Settlement): SettlementView {
  const { questionId: id, outcome, values = null } = present(answer, 'answer');
  const settledBy = author ? presentAuthor(author) : null;
  return { id, state: outcomes.of(outcome), values, settledBy };
}

function presentField(field: Field): z.output<typeof fieldView> {
  const { id, title = null, description = null, required, min = null, max = null } = field;
  const [type, choices] = [types.of(field.type), field.choices.map(presentChoice)];
  return { id, type, title, description, required, choices, min, max };
}
