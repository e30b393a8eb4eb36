import { describe, expect, it } from '@jest/globals';
import { AnswerOutcome, FieldType } from '@sessionboxer/contracts';

import { elicit } from './elicitation.js';
import { Questions } from './questions.js';

function asking(properties, { isOpen = true } = {}) {
  const cards = [];
  const questions = new Questions(({ value }) => cards.push(value));
  if (isOpen) questions.open(() => undefined);
  const params = {
    mode: 'form',
    message: 'Well?',
    requestedSchema: { properties, required: ['n'] },
  };
  return { cards, questions, result: elicit(params, questions, new AbortController().signal) };
}

describe('a form', () => {
  it('becomes a card with each kind of field, and gets the values back', async () => {
    const { cards, questions, result } = asking({
      n: { type: 'integer', minimum: 1, maximum: null },
      sure: { type: 'boolean' },
      size: { type: 'string', enum: ['s'] },
      tags: { type: 'array', items: { anyOf: [{ const: 't', title: 'T' }] }, maxItems: 1 },
    });
    expect(cards[0].fields).toMatchObject([
      { id: 'n', type: FieldType.INTEGER, required: true, min: 1 },
      { id: 'sure', type: FieldType.BOOLEAN, required: false },
      { id: 'size', type: FieldType.CHOICE, choices: [{ value: 's', name: 's' }] },
      { id: 'tags', type: FieldType.CHOICES, choices: [{ value: 't', name: 'T' }], max: 1 },
    ]);
    const values = { n: 2, tags: ['t'] };
    questions.settle({ questionId: cards[0].id, outcome: AnswerOutcome.ANSWERED, values });
    expect(await result).toEqual({ action: 'accept', content: values });
  });

  it.each([
    ['nobody is there to ask', {}, { isOpen: false }],
    ['no card can show a field', { n: { type: 'object' } }, {}],
    ['it does not fit a record', { n: { type: 'string', title: 'x'.repeat(200_000) } }, {}],
  ])('is declined at once when %s', async (_, properties, circumstances) => {
    const { cards, result } = asking(properties, circumstances);
    expect([await result, cards]).toEqual([{ action: 'decline' }, []]);
  });
});
