// The two requests of Cursor's own that block it: https://cursor.com/docs/cli/acp
import type { ClientApp } from '@agentclientprotocol/sdk';
import { AnswerOutcome, FieldType, QuestionKind } from '@sessionboxer/contracts';
import * as z from 'zod';

import type { Card, Questions } from './questions.js';

const askQuestion = z.object({
  title: z.string().nullish(),
  questions: z.array(
    z.object({
      id: z.string(),
      prompt: z.string(),
      options: z.array(z.object({ id: z.string(), label: z.string() })),
      allowMultiple: z.boolean().nullish(),
    }),
  ),
});

const createPlan = z.object({
  name: z.string().nullish(),
  overview: z.string().nullish(),
  plan: z.string(),
  todos: z.array(z.object({ content: z.string() })).catch([]),
});

const CANCELLED = { outcome: { outcome: 'cancelled' } };

export function servingCursor(app: ClientApp, questions: Questions): ClientApp {
  return app
    .onRequest('cursor/ask_question', askQuestion, async ({ params, signal }) => {
      const { outcome, values = {} } = await questions.ask(formOf(params), signal);
      if (outcome === AnswerOutcome.CANCELLED) return CANCELLED;
      if (outcome === AnswerOutcome.DECLINED) return { outcome: { outcome: 'skipped' } };
      const answers = params.questions.map(({ id }) => ({
        questionId: id,
        selectedOptionIds: [values[id]].flat(),
      }));
      return { outcome: { outcome: 'answered', answers } };
    })
    .onRequest('cursor/create_plan', createPlan, async ({ params, signal }) => {
      const { outcome } = await questions.ask(planOf(params), signal);
      if (outcome === AnswerOutcome.CANCELLED) return CANCELLED;
      return { outcome: { outcome: outcome === AnswerOutcome.ANSWERED ? 'accepted' : 'rejected' } };
    });
}

function formOf({ title, questions }: z.output<typeof askQuestion>): Card {
  const fields = questions.map(({ id, prompt, options, allowMultiple }) => ({
    id,
    type: allowMultiple ? FieldType.CHOICES : FieldType.CHOICE,
    description: prompt,
    required: true,
    choices: options.map((option) => ({ value: option.id, name: option.label })),
  }));
  return { kind: QuestionKind.FORM, text: title ?? '', fields };
}

function planOf({ name, overview, plan, todos }: z.output<typeof createPlan>): Card {
  const steps = todos.map(({ content }) => `- ${content}`).join('\n');
  const text = [name, overview, plan, steps].filter(Boolean).join('\n\n');
  return { kind: QuestionKind.PLAN, text };
}
