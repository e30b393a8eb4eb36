import type { EntryView } from '../transcript/entry.view.js';

const LINE_END = /\r\n?|\n/g;

interface Block {
  /** Entries with the same one, in a row, are pieces of one text. */
  readonly key?: string;
  readonly head: string;
  readonly text?: string;
  readonly isCode?: boolean;
}

/** All that was said is quoted line by line, so that none of it can pass for another speaker's. */
export async function* inMarkdown(
  title: string,
  entries: AsyncIterable<EntryView>,
): AsyncGenerator<string> {
  yield `# ${escaped(title)}`;
  let open: string | undefined;
  for await (const entry of entries) {
    const block = blockOf(entry);
    if (!block) continue;
    const { key, head, text, isCode } = block;
    const margin = isCode ? '\n>     ' : '\n> ';
    if (key === undefined || key !== open)
      yield `\n\n${head}${text === undefined ? '' : `\n${margin}`}`;
    if (text) yield (isCode ? text : withoutHtml(text)).replace(LINE_END, margin);
    open = key;
  }
  yield '\n';
}

function blockOf(entry: EntryView): Block | undefined {
  switch (entry.kind) {
    case 'message': {
      const { author, at, text, attachments } = entry;
      const files = attachments.map(({ name }) => `\nAttached: ${name}`).join('');
      return { head: `## ${escaped(author.name)} (${author.kind}), ${at}`, text: text + files };
    }
    case 'text':
      return { key: 'text', head: '**Agent**', text: entry.text };
    case 'thought':
      return { key: 'thought', head: '**Thought**', text: entry.text };
    case 'tool_call': {
      const { id, title } = entry.toolCall;
      const head = title === undefined ? '**Tool**' : `**Tool:** ${escaped(title)}`;
      return { key: `tool ${id}`, head, text: entry.text, isCode: true };
    }
    case 'plan':
      return {
        head: '**Plan**',
        text: entry.steps.map((it) => `- ${it.text} (${it.status})`).join('\n'),
      };
    case 'handoff':
      return { head: '**Handoff**', text: entry.text };
    case 'question':
      return { head: '**Question**', text: JSON.stringify(entry.question, null, 2), isCode: true };
    case 'approval':
      return { head: `_${escaped(entry.text)}: ${entry.approval.status}_` };
    case 'turn_end':
      return entry.outcome === 'done'
        ? undefined
        : { head: `**Turn ${escaped(entry.outcome)}**`, text: entry.error ?? undefined };
    case 'error':
      return { head: '**Error**', text: entry.text };
    case 'marker':
    case 'snapshot':
      return { head: `_${escaped(entry.text)}_` };
  }
}

function escaped(text: string): string {
  return text.replace(LINE_END, ' ').replace(/[\\`*_[\]<>#&~|]/g, '\\$&');
}

function withoutHtml(text: string): string {
  return text.replaceAll('<', '&lt;');
}
