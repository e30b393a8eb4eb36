import { describe, expect, it } from '@jest/globals';
import { refusedTurn } from './refused-turn.js';

const NOW_SECONDS = 1_800_000_000;
const vendor = (name, hasCredential = false) => ({
  name,
  title: name,
  builtIn: true,
  needsCredential: true,
  hasCredential,
});
const shell = { name: 'shell', title: 'Shell', builtIn: true };
const limited = (limit, agents = []) =>
  refusedTurn(
    'message',
    { status: 429, words: '', limit },
    { sessionId: 'id', agent: 'codex', agents, nowMs: NOW_SECONDS * 1000 },
  );

describe('a turn at a usage limit', () => {
  it.each([
    ['one with a credential', [vendor('devin'), vendor('cursor', true)], /now, fork to cursor/],
    ['a registered one', [vendor('devin'), { name: 'own', title: 'own' }], /now, fork to own/],
    ['one to be set up', [vendor('devin')], /credentials\/devin, and fork to devin/],
  ])('offers a fork to %s, and never to its own agent or to shell', (_name, others, offer) => {
    expect(limited({}, [vendor('codex', true), shell, ...others]).error).toMatch(offer);
  });

  it.each([
    ['is named', NOW_SECONDS + 5, BigInt(NOW_SECONDS + 5)],
    ['has passed already', NOW_SECONDS - 5, BigInt(NOW_SECONDS + 60)],
    ['is beyond belief', 1e300, undefined],
    ['is unknown', undefined, undefined],
  ])('says when to play on, if the time of the reset %s', (_name, resetsAtSeconds, seconds) => {
    expect(limited({ resetsAtSeconds }).limitResetsAt?.seconds).toBe(seconds);
  });
});
