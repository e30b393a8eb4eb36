import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import * as contracts from '@sessionboxer/contracts';
import { AnswerOutcome, FieldType, LIMITS, TurnOutcome, When } from '@sessionboxer/contracts';
import { given, typesOf } from '@sessionboxer/testing';
import { boxStarted, createSession, requestBox } from '../lifecycle/lifecycle.js';
import { session } from '../session/session.js';
import { cancelTurn, sendMessage, startNextTurn, turnEnded } from '../turns/turns.js';
import { checkValues } from './answer-values.js';
import { questionAsked, questionWithdrawn, settleQuestion } from './questions.js';

const ask = (id) => questionAsked(create(contracts.QuestionSchema, { id }));
const answer = (questionId) =>
  settleQuestion(
    create(contracts.AnswerSchema, { questionId, outcome: AnswerOutcome.ANSWERED }),
    undefined,
  );
const refused = (code) => expect.objectContaining({ code });

const idle = given(session).after(
  createSession(create(contracts.ProfileSchema)),
  requestBox,
  boxStarted(1),
);
const running = idle.after(
  sendMessage(create(contracts.PromptSchema, { id: 'turn' }), When.NOW),
  startNextTurn(0),
);

describe('a question', () => {
  it('is settled once', () => {
    const answered = running.after(ask('q'), answer('q'));
    expect(() => answered.when(answer('q'))).toThrow(refused('question_settled'));
    expect(() => answered.when(answer('other'))).toThrow(refused('question_not_found'));
    expect(answered.when(questionWithdrawn('q'))).toEqual([]);
    expect(answered.when(ask('q'))).toEqual([]);
  });

  it('takes no answer once its turn is being cancelled', () => {
    expect(() => running.after(ask('q'), cancelTurn).when(answer('q'))).toThrow(
      refused('question_settled'),
    );
  });

  it('is cancelled before its turn closes', () => {
    const ended = turnEnded({ messageId: 'turn', outcome: TurnOutcome.DONE }, 'snapshot');
    const events = running.after(ask('q')).when(ended);
    expect(typesOf(events)).toEqual(['QuestionSettled', 'TurnClosed']);
    expect(events[0].settlement.answer.outcome).toBe(AnswerOutcome.CANCELLED);
  });

  it('is dropped outside a turn, and when too many are open', () => {
    const many = Array.from({ length: LIMITS.openQuestions }, (_, index) => ask(String(index)));
    expect(idle.when(ask('q'))).toEqual([]);
    expect(running.after(...many).when(ask('q'))).toEqual([]);
  });
});

describe('an answer', () => {
  const choices = [{ value: 'a' }, { value: 'b' }];
  const check = (field, values) => () =>
    checkValues([create(contracts.FieldSchema, { id: 'f', ...field })], values);

  it.each([
    [{ type: FieldType.TEXT, min: 1, max: 2 }, ['😀😀'], ['', 'abc', 1]],
    [{ type: FieldType.NUMBER, max: 1 }, [0.5, -3], [1.5, '1']],
    [{ type: FieldType.INTEGER, min: 0 }, [0], [0.5, -1]],
    [{ type: FieldType.BOOLEAN }, [false], ['false']],
    [{ type: FieldType.CHOICE, choices }, ['a'], ['c', ['a']]],
    [{ type: FieldType.CHOICES, choices, min: 1 }, [['b', 'a']], [[], ['a', 'a'], ['c'], 'a']],
  ])('must fit the field %j', (field, good, bad) => {
    for (const f of good) expect(check(field, { f })).not.toThrow();
    for (const f of bad) expect(check(field, { f })).toThrow('values.f: give ');
  });

  it('must have what is required, and nothing else', () => {
    const type = FieldType.TEXT;
    expect(check({ type }, {})).not.toThrow();
    expect(check({ type, id: 'constructor', required: true }, {})).toThrow('values.constructor');
    expect(check({ type }, { g: '' })).toThrow('values.g: the question has no such field');
    expect(check({ type }, { f: 'x'.repeat(LIMITS.answerLength) })).toThrow('values: ');
  });
});
