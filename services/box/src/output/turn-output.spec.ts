import { create, toBinary } from '@bufbuild/protobuf';
import { describe, expect, it, jest } from '@jest/globals';
import { FromBoxSchema } from '@sessionboxer/contracts';
import { MAX_RECORD_BYTES } from '@sessionboxer/link';
import * as fc from 'fast-check';

import type { Fact } from '../link/journal.js';
import { TurnOutput } from './turn-output.js';
import { parseUpdate } from './updates.js';

function feed(output: TurnOutput, ...updates: unknown[]): void {
  for (const update of updates.map((update) => parseUpdate({ update }))) {
    if (update) output.add(update);
  }
}

function translate(...updates: unknown[]): Fact[] {
  const facts: Fact[] = [];
  const output = new TurnOutput((fact) => facts.push(fact));
  feed(output, ...updates);
  output.finish();
  return facts;
}

const valuesOf = (facts: Fact[]): unknown[] =>
  facts.map((fact) => (fact.case === 'output' ? fact.value.piece?.value : fact.value));

const toolOutputOf = (facts: Fact[]): string =>
  facts
    .map((fact) =>
      fact.case === 'output' && fact.value.piece?.case === 'toolCall'
        ? fact.value.piece.value.output
        : '',
    )
    .join('');

const chunk = (text: string, messageId?: string): unknown => ({
  sessionUpdate: 'agent_message_chunk',
  content: { type: 'text', text },
  messageId,
});

const tool = (status: string | undefined, text?: string, more?: object): unknown => ({
  sessionUpdate: 'tool_call_update',
  toolCallId: 'call',
  status,
  content: text === undefined ? undefined : [{ type: 'content', content: { type: 'text', text } }],
  ...more,
});

describe('text', () => {
  it('joins to what was said, with lone surrogates replaced, however it is chunked', async () => {
    const unit = fc.constantFrom('a', '\0', '\ud83d', '\ude00', 'x'.repeat(23_999));
    const text = fc.array(unit, { maxLength: 4 }).map((units) => units.join(''));
    await fc.assert(
      fc.property(fc.array(text), (texts) => {
        const pieces = valuesOf(translate(...texts.map((said) => chunk(said)))).map(String);
        expect(pieces.every((piece) => piece.isWellFormed())).toBe(true);
        expect(pieces.join('')).toBe(texts.join('').toWellFormed());
      }),
      { seed: 1 },
    );
  });

  it("shows a message's first chunk even if nothing follows it", () => {
    jest.useFakeTimers();
    const facts: Fact[] = [];
    feed(new TurnOutput((fact) => facts.push(fact)), chunk('Hello', 'm1'));
    jest.runAllTimers();
    jest.useRealTimers();
    expect(valuesOf(facts)).toEqual(['Hello']);
  });

  it('stays in order with what follows it', () => {
    const facts = translate(chunk('a', 'm1'), chunk('b', 'm1'), chunk('c', 'm2'), tool('pending'));
    expect(valuesOf(facts)).toMatchObject(['a', 'b', 'c', { id: 'call' }]);
  });
});

describe("a tool call's output", () => {
  it.each([
    [
      'is not repeated as it grows',
      [tool('in_progress', 'a'), tool(undefined, 'ab'), tool('completed', 'ab')],
      'ab',
    ],
    [
      'starts a new line when it is replaced',
      [tool('in_progress', 'a'), tool('completed', 'b')],
      'a\nb',
    ],
    [
      'leaves out the preview',
      [tool('pending', 'List files'), tool('completed', 'a.txt')],
      'a.txt',
    ],
    ['is the preview if there is nothing else', [tool('pending', 'a'), tool('completed')], 'a'],
    [
      'is the raw output if there is no content',
      [tool('failed', undefined, { rawOutput: [1] })],
      '[1]',
    ],
    [
      'is not sent again as raw output',
      [tool('in_progress', 'a'), tool('completed', undefined, { rawOutput: 'a' })],
      'a',
    ],
    [
      'may come as terminal deltas',
      ['a', 'a'].map((data) =>
        tool('in_progress', undefined, { _meta: { terminal_output_delta: { data } } }),
      ),
      'aa',
    ],
    [
      'shows an edit as a diff',
      [
        tool('completed', undefined, {
          content: [{ type: 'diff', path: 'f', oldText: 'a\n', newText: 'b\n' }],
        }),
      ],
      'f\n-a\n+b',
    ],
    ...[
      ['completed', 'f\n+b'],
      ['failed', 'The tool says so'],
    ].map(([status = '', expected]) => [
      `shows the diff that came in advance only if the edit was made: ${status}`,
      [
        tool('pending', undefined, { content: [{ type: 'diff', path: 'f', newText: 'b' }] }),
        tool(status, undefined, { rawOutput: 'The tool says so' }),
      ],
      expected,
    ]),
  ])('%s', (_rule, updates, expected) => {
    expect(toolOutputOf(translate(...updates))).toBe(expected);
  });
});

describe('a record', () => {
  it('never passes the limit, whatever the agent sends', () => {
    const huge = '€'.repeat(200_000);
    const plan = (steps: number): unknown => ({
      sessionUpdate: 'plan',
      entries: Array.from({ length: steps }, () => ({ content: huge, status: huge })),
    });
    const fields = { toolCallId: huge, title: huge, kind: huge, rawInput: huge };
    const facts = translate(
      chunk(huge),
      tool(huge, huge.slice(0, 24_000), fields),
      plan(1),
      plan(500),
      { sessionUpdate: 'notice', severity: 'error', title: huge },
    );
    const sizes = facts.map((fact) => {
      const frame = { case: 'record', value: { seq: 2 ** 32 - 1, fact } } as const;
      return toBinary(FromBoxSchema, create(FromBoxSchema, { frame })).length;
    });
    expect(sizes).toHaveLength(13);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(MAX_RECORD_BYTES);
  });

  it('gives a cost only in dollars', () => {
    const usage = (currency: string): unknown => ({
      sessionUpdate: 'usage_update',
      used: 1,
      size: 2,
      cost: { amount: 3, currency },
    });
    expect(valuesOf(translate(usage('USD'), usage('EUR')))).toEqual([
      { contextUsedTokens: 1, contextSizeTokens: 2, addedCostUsd: 3 },
      { contextUsedTokens: 1, contextSizeTokens: 2 },
    ]);
  });
});
