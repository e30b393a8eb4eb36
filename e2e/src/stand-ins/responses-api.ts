// The wire format of OpenAI's Responses API, as far as a turn of Codex needs it.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import {
  type Broken,
  type Content,
  type ErrorStatus,
  type Refused,
  sendJson,
} from './messages-api.js';

const part = z.looseObject({ type: z.string(), text: z.string().optional() });
const parts = z.union([z.string().transform((text) => [{ type: 'text', text }]), z.array(part)]);
const tool = z.object({ name: z.string().default('') });

const item = z.object({
  type: z.string(),
  role: z.string().optional(),
  content: parts.optional(),
  input: parts.optional(),
  output: parts.optional(),
  tools: z.array(tool).default([]),
});

/** Read into the shape of a Messages request, so that one kind of script serves both. */
export const responsesRequest = z
  .object({
    model: z.string(),
    stream: z.literal(true),
    input: z.array(item),
    tools: z.array(tool).default([]),
    reasoning: z.object({ effort: z.string().optional() }).nullish(),
    text: z.object({ format: z.unknown().optional() }).nullish(),
  })
  .transform(({ model, stream, input, tools, reasoning, text }) => ({
    model,
    stream,
    effort: reasoning?.effort,
    system: [],
    messages: input.map(({ type, role, content, input, output }) => ({
      role: role ?? (type.endsWith('_call') ? 'assistant' : 'tool'),
      content: content ?? input ?? output ?? [],
    })),
    // A request for a title names its tools too, but must be answered in a format.
    tools: text?.format ? [] : [...tools, ...input.flatMap((each) => each.tools)],
  }));

const ERROR_TYPES: Record<ErrorStatus, string> = {
  400: 'invalid_request_error',
  401: 'invalid_request_error',
  404: 'invalid_request_error',
  429: 'rate_limit_exceeded',
  529: 'server_error',
};

const USAGE = { input_tokens: 1200, output_tokens: 20, total_tokens: 1220 };
const PLAN_ACCOUNT = 'made-up-account';

export function madeUpToken(kind: 'api' | 'plan'): string {
  if (kind === 'api') return newId('sk-made-up');
  const claims = { 'https://api.openai.com/auth': { chatgpt_account_id: PLAN_ACCOUNT } };
  const encoded = [{ alg: 'RS256' }, claims].map((each) =>
    Buffer.from(JSON.stringify(each)).toString('base64url'),
  );
  return [...encoded, newId('made-up')].join('.');
}

export function accountIdIn(token: string): string | undefined {
  return token.startsWith('sk-') ? undefined : PLAN_ACCOUNT;
}

export function sendRefusal(
  response: ServerResponse,
  { status, message, resetsAtSeconds }: Refused,
): void {
  const type = resetsAtSeconds ? 'usage_limit_reached' : ERROR_TYPES[status];
  sendJson(response, status, { error: { type, message, resets_at: resetsAtSeconds } });
}

export async function sendResponse(
  response: ServerResponse,
  content: Content | Broken,
): Promise<void> {
  const send = (type: string, fields: object): void =>
    void response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const id = newId('resp');

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('response.created', { response: { id, status: 'in_progress' } });
  if ('breaksWith' in content) {
    const error = { code: 'server_error', message: content.breaksWith };
    send('response.failed', { response: { id, status: 'failed', error } });
    response.end();
    return;
  }
  let item: object;
  if ('text' in content) {
    const message = { type: 'message', id: newId('msg'), role: 'assistant', content: [] };
    send('response.output_item.added', { output_index: 0, item: message });
    let text = '';
    for await (const delta of content.text) {
      text += delta;
      const place = { item_id: message.id, output_index: 0, content_index: 0 };
      send('response.output_text.delta', { ...place, delta });
    }
    item = { ...message, content: [{ type: 'output_text', text, annotations: [] }] };
  } else {
    item = toolCall(content.tool, content.input);
  }
  send('response.output_item.done', { output_index: 0, item });
  send('response.completed', {
    response: { id, status: 'completed', output: [item], usage: USAGE },
  });
  response.end();
}

/** Today's models have one tool, `exec`, and call the others from its JavaScript. */
function toolCall(name: string, input: object): object {
  return {
    type: 'custom_tool_call',
    id: newId('ctc'),
    call_id: newId('call'),
    name: 'exec',
    input: `text(await tools.${name}(${JSON.stringify(input)}))`,
  };
}

function newId(kind: string): string {
  return `${kind}_${randomBytes(12).toString('hex')}`;
}
