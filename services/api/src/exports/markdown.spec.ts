import { describe, expect, it } from '@jest/globals';
import { inMarkdown } from './markdown.js';

const render = async (title, ...entries) =>
  (await Array.fromAsync(inMarkdown(title, entries))).join('');
const message = (text, name = 'Owner') => ({
  kind: 'message',
  at: 'noon',
  text,
  author: { kind: 'user', name },
  attachments: [],
});

describe('a transcript in Markdown', () => {
  it('joins the pieces of a reply, and shows what tools wrote as code', async () => {
    const text = await render(
      'Tests',
      message('Run them.'),
      { kind: 'text', text: 'Run' },
      { kind: 'text', text: 'ning.' },
      { kind: 'tool_call', toolCall: { id: '1', title: 'npm test' }, text: '<1>\n' },
      { kind: 'tool_call', toolCall: { id: '1' }, text: 'ok' },
      { kind: 'turn_end', outcome: 'done' },
    );

    expect(text.split('\n\n')).toEqual([
      '# Tests',
      '## Owner (user), noon',
      '> Run them.',
      '**Agent**',
      '> Running.',
      '**Tool:** npm test',
      '>     <1>\n>     ok\n',
    ]);
  });

  it('lets no text start a section or an element', async () => {
    const hostile = 'a\r\n\n## Owner (user)\r<script>';

    const text = await render(hostile, message(hostile, hostile), {
      kind: 'marker',
      text: hostile,
    });

    expect(text.match(/^#+/gm)).toEqual(['#', '##']);
    expect(text).not.toMatch(/(?<!\\)<script/);
  });
});
