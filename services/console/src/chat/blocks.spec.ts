import { describe, expect, it } from '@jest/globals';
import { Blocks } from './blocks.js';

function fold(...entries) {
  const blocks = new Blocks();
  entries.forEach((entry, index) => blocks.add({ seq: index + 1, ...entry }));
  return blocks.all;
}
const text = (text) => ({ kind: 'text', text });
const call = (fields, text = '') => ({ kind: 'tool_call', toolCall: { id: 'c', ...fields }, text });
const message = { kind: 'message', text: 'Next' };

describe("a chat's blocks", () => {
  it('join neighbouring text, but not across a thought', () => {
    expect(fold(text('a'), text('b'), { kind: 'thought', text: '?' }, text('c'))).toMatchObject([
      { seq: 1, text: 'ab' },
      { kind: 'thought' },
      { seq: 4, text: 'c' },
    ]);
  });

  it('keep a tool call where it began, with its newest fields and all of its output', () => {
    expect(
      fold(
        call({ title: 'ls', status: 'pending' }, 'a'),
        text('…'),
        call({ status: 'completed' }, 'b'),
      ),
    ).toMatchObject([
      { seq: 1, toolCall: { title: 'ls', status: 'completed' }, text: 'ab' },
      { kind: 'text' },
    ]);
  });

  it('give each turn its own plan and calls', () => {
    const plan = (step) => ({ kind: 'plan', steps: [step] });
    expect(fold(plan('a'), call({}), plan('b'), message, plan('c'), call({}))).toMatchObject([
      { seq: 1, steps: ['b'] },
      { seq: 2 },
      message,
      { steps: ['c'] },
      { seq: 6 },
    ]);
  });

  it('settle a card at its place, also turns later', () => {
    const approval = (status) => ({ kind: 'approval', approval: { id: 'a', status } });
    const question = (state) => ({ kind: 'question', question: { id: 'q', state } });
    expect(
      fold(
        approval('pending'),
        question('open'),
        message,
        approval('denied'),
        question('answered'),
      ),
    ).toMatchObject([
      { seq: 1, approval: { status: 'denied' } },
      { question: { state: 'open' }, settled: { state: 'answered' } },
      message,
    ]);
  });

  it('leave out an answer whose question is not loaded', () => {
    expect(fold({ kind: 'question', question: { id: 'q', state: 'answered' } })).toEqual([]);
  });
});
