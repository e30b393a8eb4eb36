import { describe, expect, it } from '@jest/globals';
import { conversationFor } from './conversations.js';

describe("a fork's conversation", () => {
  it.each([
    [null, 'shell', { status: 'running' }, 'continue'],
    ['new', 'shell', { status: 'idle' }, 'new'],
    ['continue', 'codex', { status: 'idle' }, 'handoff'],
    ['continue', 'codex', { status: 'running' }, 'new'],
    ['handoff', 'shell', { status: 'stopped' }, 'continue'],
    ['handoff', 'shell', { status: 'stopped', asleep: true }, 'handoff'],
  ])('wished as %s, with %s and the origin %j, is %s', (wished, agent, origin, expected) => {
    expect(conversationFor(wished, { agent: 'shell', ...origin }, agent)).toBe(expected);
  });
});
