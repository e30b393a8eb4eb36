import { create } from '@bufbuild/protobuf';
import {
  type Actor,
  type Answer,
  AnswerOutcome,
  LIMITS,
  type Question,
  QuestionAskedSchema,
  QuestionSettledSchema,
  Refusal,
} from '@sessionboxer/contracts';
import {
  asked,
  type SessionCommand,
  type SessionEvent,
  type SessionState,
  told,
} from '../session/session.js';
import { checkValues } from './answer-values.js';

export function questionAsked(question: Question): SessionCommand {
  return told((state) => {
    const hasRoom = state.questions.length < LIMITS.openQuestions;
    const isNew = !openQuestion(state, question.id) && !state.settledIds.includes(question.id);
    return state.turn && hasRoom && isNew ? [create(QuestionAskedSchema, { question })] : [];
  });
}

export function settleQuestion(answer: Answer, author: Actor | undefined): SessionCommand {
  return asked((state) => {
    const question = openQuestion(state, answer.questionId);
    if (!question && !state.settledIds.includes(answer.questionId)) {
      const message = "The session's agent does not wait for an answer to such a question.";
      throw new Refusal('not_found', 'question_not_found', message);
    }
    // The box has told the agent already that no answer will come.
    if (!question || state.turn?.cancelling) {
      const message = 'The question is settled already. To say more, send a message.';
      throw new Refusal('conflict', 'question_settled', message);
    }
    if (answer.outcome === AnswerOutcome.ANSWERED)
      checkValues(question.fields, answer.values ?? {});
    return [create(QuestionSettledSchema, { settlement: { answer, author } })];
  });
}

export function questionWithdrawn(id: string): SessionCommand {
  return told((state) => (openQuestion(state, id) ? [cancelled(id)] : []));
}

export const cancelQuestions: SessionCommand = ({ questions }) =>
  questions.map(({ id }) => cancelled(id));

function cancelled(questionId: string): SessionEvent {
  const answer = { questionId, outcome: AnswerOutcome.CANCELLED };
  return create(QuestionSettledSchema, { settlement: { answer } });
}

function openQuestion({ questions }: SessionState, id: string): Question | undefined {
  return questions.find((question) => question.id === id);
}
