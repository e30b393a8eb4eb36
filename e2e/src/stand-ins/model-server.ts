import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { LoopbackServer } from './loopback-server.js';
import {
  type Broken,
  type Content,
  type ErrorStatus,
  type MessagesRequest,
  messagesRequest,
  type Refused,
  sendBroken,
  sendError,
  sendJson,
  sendMessage,
  sendRefusal,
} from './messages-api.js';
import * as responses from './responses-api.js';

/** One answer of the model. It is made anew for each request, so a retry gets the same. */
export type Step = () => Content | Refused | Broken;

/** A promise among the pieces holds the stream open until it resolves. */
export function say(...pieces: (string | Promise<unknown>)[]): Step {
  async function* text(): AsyncGenerator<string> {
    for (const piece of pieces) {
      if (typeof piece === 'string') yield piece;
      else await piece;
    }
  }
  return () => ({ text: text() });
}

export function useTool(tool: string, input: object = {}): Step {
  return () => ({ tool, input });
}

export function refuse(status: ErrorStatus, message: string): Step {
  return () => ({ status, message });
}

/** A subscription's usage limit, which lasts that long from when it is hit. */
export function hitLimit(seconds: number): Step {
  return () => ({
    status: 429,
    message: 'The usage limit has been reached',
    resetsAtSeconds: Math.ceil(Date.now() / 1000) + seconds,
  });
}

export function breakOff(breaksWith: string): Step {
  return () => ({ breaksWith });
}

export function firstThen(first: Step, retry: Step): Step {
  const steps = [first];
  return () => (steps.pop() ?? retry)();
}

export interface ModelCall {
  /** The scripted prompt that this call is about. Of a long one, its first line will do. */
  readonly prompt: string;
  readonly headers: IncomingHttpHeaders;
  readonly request: MessagesRequest & { readonly effort?: string };
  /** All that the model was shown of the conversation, as JSON. */
  readonly conversation: string;
}

/** A made-up token, with what the model says to those who use it. */
export class ModelAccount {
  readonly calls: ModelCall[] = [];
  sideStep = say('{"title": "A side request"}');
  private readonly scripts = new Map<string, Step[]>();

  constructor(
    readonly token: string,
    readonly baseUrl: string,
  ) {}

  /** Each answer that the conversation holds after `prompt` moves on a step, up to the last. */
  on(prompt: string, ...steps: Step[]): void {
    this.scripts.set(prompt, steps);
  }

  callsFor(prompt: string): ModelCall[] {
    return this.calls.filter((call) => call.prompt === prompt);
  }

  lastCallFor(prompt: string): ModelCall {
    const call = this.callsFor(prompt).at(-1);
    if (!call) throw new Error(`The model was never asked "${prompt}".`);
    return call;
  }

  stepFor(request: MessagesRequest, headers: IncomingHttpHeaders): Step {
    if (isSideRequest(request)) return this.sideStep;
    let answers = 0;
    for (const { role, content } of request.messages.toReversed()) {
      if (role === 'assistant') answers++;
      const prompt = content
        .flatMap(({ text = '' }) => [text.trim().split('\n', 1).join(), text.trim()])
        .findLast((text) => this.scripts.has(text));
      const steps = this.scripts.get(prompt ?? '') ?? [];
      const step = steps[answers] ?? steps.at(-1);
      if (prompt === undefined || !step) continue;
      this.calls.push({ prompt, headers, request, conversation: JSON.stringify(request.messages) });
      return step;
    }
    return refuse(400, 'The test has no script for this conversation.');
  }
}

/** An agent also asks for titles, summaries and suggestions, which must use up no step. */
function isSideRequest({ tools, messages }: MessagesRequest): boolean {
  return tools.length === 0 || JSON.stringify(messages.at(-1)).includes('[SUGGESTION MODE');
}

/** A scripted stand-in for Anthropic's Messages API, and under `/openai` for the Responses API. */
export class ModelServer extends LoopbackServer {
  private readonly accounts = new Map<string, ModelAccount>();

  /** `oat` is the kind of token that a subscription has. */
  openAccount(kind: 'api' | 'oat' = 'api'): ModelAccount {
    const account = new ModelAccount(
      `sk-ant-${kind}00-made-up-${randomBytes(16).toString('hex')}`,
      this.url,
    );
    this.accounts.set(account.token, account);
    return account;
  }

  /** `plan` is the access token of a ChatGPT plan. */
  openCodexAccount(kind: 'api' | 'plan' = 'api'): ModelAccount {
    const account = new ModelAccount(responses.madeUpToken(kind), `${this.url}/openai`);
    this.accounts.set(account.token, account);
    return account;
  }

  protected async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { headers, method = '', url = '' } = request;
    const token = headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '');
    const account = this.accounts.get(String(token));
    const route = `${method} ${new URL(url, this.url).pathname}`;

    if (route === 'POST /openai/responses') await respond(account, request, response);
    else if (!account) sendError(response, 401, 'invalid x-api-key');
    else if (route === 'POST /v1/messages') await converse(account, request, response);
    else if (route === 'POST /v1/messages/count_tokens')
      sendJson(response, 200, { input_tokens: 1200 });
    else sendError(response, 404, 'Not found');
  }
}

async function converse(
  account: ModelAccount,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const body = messagesRequest.parse(await json(request));
  const answer = account.stepFor(body, request.headers)();
  if ('status' in answer) sendRefusal(response, answer);
  else if ('breaksWith' in answer) sendBroken(response, body, answer);
  else await sendMessage(response, body, answer);
}

async function respond(
  account: ModelAccount | undefined,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (!account || request.headers['chatgpt-account-id'] !== responses.accountIdIn(account.token)) {
    responses.sendRefusal(response, { status: 401, message: 'Incorrect API key provided.' });
    return;
  }
  const body = responses.responsesRequest.parse(await json(request));
  const answer = account.stepFor(body, request.headers)();
  if ('status' in answer) responses.sendRefusal(response, answer);
  else await responses.sendResponse(response, answer);
}
