import * as z from 'zod';

const block = z.object({
  type: z.string(),
  text: z.string().optional(),
  uri: z.string().nullish(),
  resource: z.object({ uri: z.string(), text: z.string().optional() }).optional(),
});
type Block = z.infer<typeof block>;

const toolContent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('content'), content: block }),
  z.object({
    type: z.literal('diff'),
    path: z.string(),
    oldText: z.string().nullish(),
    newText: z.string(),
  }),
]);
export type ToolContent = z.infer<typeof toolContent>;

const toolCallUpdate = z.object({
  sessionUpdate: z.literal(['tool_call', 'tool_call_update']),
  toolCallId: z.string(),
  title: z.string().nullish(),
  kind: z.string().nullish(),
  status: z.string().nullish(),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
  content: z
    .array(z.unknown())
    .transform((items) => items.flatMap((item) => toolContent.safeParse(item).data ?? []))
    .nullish(),
  // Codex streams a command's output here.
  _meta: z
    .object({ terminal_output_delta: z.object({ data: z.string() }) })
    .optional()
    .catch(undefined),
});
export type ToolCallUpdate = z.infer<typeof toolCallUpdate>;

const update = z.discriminatedUnion('sessionUpdate', [
  z.object({
    sessionUpdate: z.literal(['agent_message_chunk', 'agent_thought_chunk']),
    content: block,
    messageId: z.string().nullish(),
  }),
  toolCallUpdate,
  z.object({
    sessionUpdate: z.literal('plan'),
    entries: z.array(z.object({ content: z.string(), status: z.string() })),
  }),
  z.object({
    sessionUpdate: z.literal('usage_update'),
    used: z.number(),
    size: z.number(),
    cost: z.object({ amount: z.number(), currency: z.string() }).nullish(),
  }),
  z.object({
    sessionUpdate: z.literal('notice'),
    severity: z.string(),
    title: z.string(),
    description: z.string().nullish(),
  }),
  // All that Codex may say of a failed turn.
  z.object({
    sessionUpdate: z.literal('session_info_update'),
    _meta: z.object({
      codex: z.object({ threadStatus: z.object({ type: z.literal('systemError') }) }),
    }),
  }),
]);

/** The ACP session updates that a transcript shows, with the fields that it needs. */
export type Update = z.infer<typeof update>;

const notification = z.object({ update });

/** Undefined for any other kind of update. */
export function parseUpdate(params: unknown): Update | undefined {
  return notification.safeParse(params).data?.update;
}

export function textOf({ type, text, uri, resource }: Block): string {
  return text ?? resource?.text ?? resource?.uri ?? uri ?? `[${type}]`;
}
