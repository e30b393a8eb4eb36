import { text as readAll } from 'node:stream/consumers';
import { bodyOf, type Entry, everyItem, type Shapes } from '@sessionboxer/sdk';
import { findSession, onlyWith, short } from '../client/ids.js';
import type { Output } from '../client/output.js';
import { CommandError } from '../report.js';
import type { Context } from './context.js';

export interface SendOptions {
  readonly when?: Shapes['NewMessage']['when'];
  readonly wait: boolean;
}

export async function send(
  { client, output }: Context,
  name: string,
  words: string[],
  options: SendOptions,
): Promise<void> {
  const { id } = await findSession(client, name);
  const text = words.length > 0 ? words.join(' ') : await typed(output);
  const params = { path: { id }, query: { last: 1 } };
  const [newest] = (await bodyOf(client.api.GET('/v1/sessions/{id}/transcript', { params }))).items;
  const sent = await client.send(id, { text, when: options.when });
  if (!options.wait) {
    output.result(sent, sent.id);
    return;
  }
  if (sent.state === 'queued') output.note('The message is queued. Ctrl-C leaves it there.');

  const ending = client.settledMessage(id, sent);
  const [message] = await Promise.all([
    ending,
    output.isJson || showTurn(output, client.follow(id, { after: newest?.seq }), ending, sent.id),
  ]);
  output.result(message, '');
  if (message.state !== 'done')
    throw new CommandError(message.error ?? `The turn was ${message.state}.`);
}

async function typed(output: Output): Promise<string> {
  if (process.stdin.isTTY) output.note('Type the message, and end it with Ctrl-D.');
  return (await readAll(process.stdin)).replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

async function showTurn(
  output: Output,
  entries: AsyncIterable<Entry>,
  ending: Promise<Shapes['Message']>,
  messageId: string,
): Promise<void> {
  const show = async (): Promise<void> => {
    let isOwn = false;
    for await (const entry of entries) {
      if (entry.kind === 'message') isOwn = entry.messageId === messageId;
      if (!isOwn || entry.kind === 'message') continue;
      if (entry.kind === 'text') output.write(entry.text);
      const aside = asideFor(entry);
      if (aside || entry.kind === 'turn_end') output.endLine();
      if (entry.kind === 'turn_end') return;
      if (aside) output.note(aside);
    }
  };
  const shown = show();
  // A message that was dropped from the queue never has a turn.
  await Promise.race([shown, ending.then(({ reply }) => (reply === null ? undefined : shown))]);
}

export async function watch(
  { client, output }: Context,
  name: string,
  { after }: { after?: number },
): Promise<void> {
  const { id } = await findSession(client, name);
  for await (const entry of client.follow(id, { after })) {
    const aside = asideFor(entry);
    if (output.isJson) output.result(entry, '');
    else if (entry.kind === 'text') output.write(entry.text);
    else if (aside) {
      output.endLine();
      output.write(`${aside}\n`);
    }
  }
}

/** A line for what is not the agent's own words. Empty for what a terminal can do without. */
function asideFor(entry: Entry): string {
  switch (entry.kind) {
    case 'message':
      return `\n> ${entry.author.name}: ${entry.text.trim().replaceAll('\n', '\n> ')}`;
    case 'tool_call':
      return entry.toolCall.title ? `[${entry.toolCall.title}]` : '';
    case 'approval': {
      const { id, status } = entry.approval;
      return `[${entry.text}: ${status === 'pending' ? `sessionboxer approve ${short(id)}` : status}]`;
    }
    case 'question':
      return entry.question.state === 'open'
        ? '[The agent asks a question. See GET /v1/sessions/{id}/questions.]'
        : '';
    case 'turn_end':
      return entry.outcome === 'done' ? '' : `[${entry.error ?? entry.outcome}]`;
    case 'marker':
    case 'snapshot':
    case 'error':
      return `[${entry.text}]`;
    default:
      return '';
  }
}

export async function approve(
  { client, output }: Context,
  name: string | undefined,
  { deny }: { deny?: boolean },
): Promise<void> {
  const { api } = client;
  const pending = await Array.fromAsync(
    everyItem((after) =>
      api.GET('/v1/approvals', { params: { query: { after, status: 'pending' } } }),
    ),
  );
  if (name === undefined) {
    const cards = pending.map(({ id, summary, request: { prompt, repos, document } }) =>
      [`${short(id)}  ${summary}`, prompt, ...repos.map(({ url }) => url), document]
        .filter(Boolean)
        .join('\n')
        .replaceAll('\n', '\n    '),
    );
    output.result(pending, cards.join('\n') || 'No agent is waiting for approval.');
    return;
  }
  const { id } = onlyWith(name, pending, 'pending approval', 'sessionboxer approve');
  const route = deny ? '/v1/approvals/{id}/deny' : '/v1/approvals/{id}/allow';
  const approval = await bodyOf(api.POST(route, { params: { path: { id } } }));
  output.result(
    approval,
    `${approval.summary}: ${approval.status}. ${approval.result?.sessionId ?? ''}`.trim(),
  );
  if (!deny && approval.error !== null) throw new CommandError(approval.error);
}
