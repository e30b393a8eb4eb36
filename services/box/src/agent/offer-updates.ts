import { create, type DescMessage, type MessageShape, toBinary } from '@bufbuild/protobuf';
import {
  type AgentOption,
  AgentOptionSchema,
  type SlashCommand,
  SlashCommandSchema,
} from '@sessionboxer/contracts';
import { MAX_RECORD_BYTES } from '@sessionboxer/link';
import * as z from 'zod';

import { shorten } from '../output/text.js';

const MAX_LIST_BYTES = MAX_RECORD_BYTES - 8 * 1024;
const ITEM_OVERHEAD_BYTES = 4;

/** What is sent back to the agent cannot be shortened. */
const name = z
  .string()
  .max(200)
  .refine((text) => text.isWellFormed());
const words = z.string().transform((text) => shorten(text, 300));
const remark = words.optional().catch(undefined);

const choices = listOf(z.object({ value: name, name: words, description: remark }));
const groups = listOf(z.object({ options: choices }));
const SWITCH = ['true', 'false'].map((value) => ({ value, name: value }));

const configOptions = listOf(
  z.object({
    id: name,
    name: words,
    description: remark,
    category: remark,
    currentValue: z.union([name, z.boolean()]),
    options: z.array(z.unknown()).default([]),
  }),
);

const commands = listOf(
  z.object({
    name,
    description: words,
    input: z.object({ hint: remark }).nullish().catch(undefined),
  }),
).transform((all) =>
  all.map(({ input, ...command }) => create(SlashCommandSchema, { ...command, hint: input?.hint })),
);

const notification = z.object({
  update: z.discriminatedUnion('sessionUpdate', [
    z.object({ sessionUpdate: z.literal('config_option_update'), configOptions: z.unknown() }),
    z.object({
      sessionUpdate: z.literal('available_commands_update'),
      availableCommands: commands,
    }),
  ]),
});

export interface Options {
  model?: AgentOption;
  options: AgentOption[];
}

/** Both are unset for any other kind of update. */
export function offerIn(params: unknown): { configOptions?: unknown; commands?: SlashCommand[] } {
  const update = notification.safeParse(params).data?.update;
  return update?.sessionUpdate === 'available_commands_update'
    ? { commands: asManyAsFit(SlashCommandSchema, update.availableCommands) }
    : { configOptions: update?.configOptions };
}

export function parseOptions(reported: unknown): Options {
  const all = configOptions.safeParse(reported).data ?? [];
  const modelId = all.find(({ id, category }) => category === 'model' || id === 'model')?.id;
  const kept = asManyAsFit(
    AgentOptionSchema,
    all.map(({ id, name, description, currentValue, options }) =>
      create(AgentOptionSchema, {
        id,
        name,
        description,
        current: String(currentValue),
        choices: typeof currentValue === 'boolean' ? SWITCH : choicesAmong(options),
      }),
    ),
  );
  return {
    model: kept.find(({ id }) => id === modelId),
    options: kept.filter(({ id }) => id !== modelId),
  };
}

function choicesAmong(entries: unknown[]): z.output<typeof choices> {
  return [...choices.parse(entries), ...groups.parse(entries).flatMap(({ options }) => options)];
}

/** Items that are not understood are left out. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(z.unknown())
    .transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));
}

function asManyAsFit<Schema extends DescMessage>(
  schema: Schema,
  items: MessageShape<Schema>[],
): MessageShape<Schema>[] {
  let bytes = 0;
  return items.filter((item) => {
    const total = bytes + toBinary(schema, item).length + ITEM_OVERHEAD_BYTES;
    if (total <= MAX_LIST_BYTES) bytes = total;
    return total <= MAX_LIST_BYTES;
  });
}
