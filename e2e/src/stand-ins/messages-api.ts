// The wire format of Anthropic's Messages API, as far as an agent's turn needs it.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { z } from 'zod';

const block = z.looseObject({ type: z.string(), text: z.string().optional() });
const blocks = z.union([z.string().transform((text) => [{ type: 'text', text }]), z.array(block)]);

export const messagesRequest = z.looseObject({
  model: z.string(),
  stream: z.boolean().default(false),
  system: blocks.default([]),
  messages: z.array(z.object({ role: z.string(), content: blocks })),
  tools: z.array(z.object({ name: z.string() })).default([]),
});

export type MessagesRequest = z.output<typeof messagesRequest>;

/** Text is sent piece by piece, each when the iterable gives it. */
export type Content =
  | { readonly text: AsyncIterable<string> | Iterable<string> }
  | { readonly tool: string; readonly input: object };

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
} as const;

export type ErrorStatus = keyof typeof ERROR_TYPES;

/** An answer that begins with a 200, and then fails. */
export interface Broken {
  readonly breaksWith: string;
}

export interface Refused {
  readonly status: ErrorStatus;
  readonly message: string;
  /** Set at a subscription's usage limit. */
  readonly resetsAtSeconds?: number;
}

const USAGE = { input_tokens: 1200, output_tokens: 20 };

export function sendError(response: ServerResponse, status: ErrorStatus, message: string): void {
  sendJson(response, status, { type: 'error', error: { type: ERROR_TYPES[status], message } });
}

export function sendRefusal(response: ServerResponse, refused: Refused): void {
  if (refused.resetsAtSeconds) {
    response.setHeader('anthropic-ratelimit-unified-status', 'rejected');
    response.setHeader('anthropic-ratelimit-unified-representative-claim', 'five_hour');
    response.setHeader('anthropic-ratelimit-unified-reset', refused.resetsAtSeconds);
  }
  sendError(response, refused.status, refused.message);
}

export function sendBroken(
  response: ServerResponse,
  { stream }: MessagesRequest,
  { breaksWith: message }: Broken,
): void {
  const error = { type: 'error', error: { type: 'api_error', message } };
  if (!stream) {
    sendJson(response, 500, error);
    return;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`event: error\ndata: ${JSON.stringify(error)}\n\n`);
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export function sendMessage(
  response: ServerResponse,
  request: MessagesRequest,
  content: Content,
): Promise<void> {
  return (request.stream ? sendAsEvents : sendWhole)(response, request.model, content);
}

async function sendWhole(response: ServerResponse, model: string, content: Content): Promise<void> {
  const whole =
    'text' in content
      ? { type: 'text', text: (await Array.fromAsync(content.text)).join('') }
      : toolUse(content.tool, content.input);
  sendJson(response, 200, {
    ...emptyMessage(model),
    content: [whole],
    stop_reason: stopReasonOf(content),
  });
}

async function sendAsEvents(
  response: ServerResponse,
  model: string,
  content: Content,
): Promise<void> {
  const send = (type: string, fields: object = {}): void =>
    void response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: emptyMessage(model) });
  if ('text' in content) {
    send('content_block_start', { index: 0, content_block: { type: 'text', text: '' } });
    for await (const text of content.text) {
      send('content_block_delta', { index: 0, delta: { type: 'text_delta', text } });
    }
  } else {
    const delta = { type: 'input_json_delta', partial_json: JSON.stringify(content.input) };
    send('content_block_start', { index: 0, content_block: toolUse(content.tool, {}) });
    send('content_block_delta', { index: 0, delta });
  }
  send('content_block_stop', { index: 0 });
  send('message_delta', {
    delta: { stop_reason: stopReasonOf(content), stop_sequence: null },
    usage: USAGE,
  });
  send('message_stop');
  response.end();
}

function emptyMessage(model: string): object {
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage: USAGE,
  };
}

function toolUse(name: string, input: object): object {
  return { type: 'tool_use', id: newId('toolu'), name, input };
}

function stopReasonOf(content: Content): string {
  return 'text' in content ? 'end_turn' : 'tool_use';
}

function newId(kind: string): string {
  return `${kind}_${randomBytes(12).toString('hex')}`;
}
