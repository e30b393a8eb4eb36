import type { CreateElicitationResponse } from '@agentclientprotocol/sdk';
import { AnswerOutcome, FieldType, QuestionKind } from '@sessionboxer/contracts';
import * as z from 'zod';

import type { FieldInit, Questions } from './questions.js';

const text = z.string().transform((value) => value.toWellFormed());
const remark = text.optional().catch(undefined);
const bound = z.number().optional().catch(undefined);
const plainChoices = z.array(text.transform((value) => ({ value, name: value })));
const titledChoices = z.array(
  z
    .object({ const: text, title: text, description: remark })
    .transform(({ const: value, title: name, description }) => ({ value, name, description })),
);
const labelled = z.object({ title: remark, description: remark });

const property = z.discriminatedUnion('type', [
  labelled.extend({
    type: z.literal('string'),
    enum: plainChoices.nullish(),
    oneOf: titledChoices.nullish(),
    minLength: bound,
    maxLength: bound,
  }),
  labelled.extend({ type: z.literal(['number', 'integer']), minimum: bound, maximum: bound }),
  labelled.extend({ type: z.literal('boolean') }),
  labelled.extend({
    type: z.literal('array'),
    items: z.union([z.object({ enum: plainChoices }), z.object({ anyOf: titledChoices })]),
    minItems: bound,
    maxItems: bound,
  }),
]);

const form = z.object({
  mode: z.literal('form'),
  message: z.string(),
  requestedSchema: z.object({
    properties: z.record(z.string(), property).default({}),
    required: z.array(z.string()).nullish(),
  }),
});

const content = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]),
);

/** ACP's own way to ask. Claude Code's AskUserQuestion comes by it, and so do MCP servers' forms. */
export async function elicit(
  params: unknown,
  questions: Questions,
  signal: AbortSignal,
): Promise<CreateElicitationResponse> {
  const request = form.safeParse(params).data;
  if (!request) return { action: 'decline' };
  const { properties, required } = request.requestedSchema;
  const fields = Object.entries(properties).map(([id, field]) => ({
    id,
    title: field.title,
    description: field.description,
    required: required?.includes(id),
    ...shapeOf(field),
  }));
  const card = { kind: QuestionKind.FORM, text: request.message, fields };
  const { outcome, values = {} } = await questions.ask(card, signal);
  if (outcome === AnswerOutcome.ANSWERED)
    return { action: 'accept', content: content.parse(values) };
  return { action: outcome === AnswerOutcome.DECLINED ? 'decline' : 'cancel' };
}

function shapeOf(field: z.output<typeof property>): FieldInit {
  switch (field.type) {
    case 'string': {
      const choices = field.oneOf ?? field.enum;
      return choices
        ? { type: FieldType.CHOICE, choices }
        : { type: FieldType.TEXT, min: field.minLength, max: field.maxLength };
    }
    case 'number':
      return { type: FieldType.NUMBER, min: field.minimum, max: field.maximum };
    case 'integer':
      return { type: FieldType.INTEGER, min: field.minimum, max: field.maximum };
    case 'boolean':
      return { type: FieldType.BOOLEAN };
    case 'array': {
      const choices = 'enum' in field.items ? field.items.enum : field.items.anyOf;
      return { type: FieldType.CHOICES, choices, min: field.minItems, max: field.maxItems };
    }
  }
}
