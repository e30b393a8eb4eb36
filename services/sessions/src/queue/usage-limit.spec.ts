import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { describe, expect, it } from '@jest/globals';
import { ProfileSchema, PromptSchema, TurnOutcome, When } from '@sessionboxer/contracts';
import { inSequence } from '@sessionboxer/event-store';
import { given, typesOf } from '@sessionboxer/testing';
import { boxStarted, createSession, requestBox, stopSession } from '../lifecycle/lifecycle.js';
import { session } from '../session/session.js';
import { cancelTurn, sendMessage, startNextTurn, turnEnded } from '../turns/turns.js';
import { pauseQueue, resumeIfDue, resumeQueue } from './queue.js';

const RESET_MS = 5_000;
const run = (command) => inSequence(session, command, requestBox, startNextTurn(0));
const send = (id) => run(sendMessage(create(PromptSchema, { id, text: id }), When.NOW));
const fail = (messageId, resetMs?: number) =>
  run(
    turnEnded(
      {
        messageId,
        outcome: TurnOutcome.FAILED,
        limitResetsAt: resetMs && timestampFromMs(resetMs),
      },
      'snapshot',
    ),
  );
const at = (nowMs) => run(resumeIfDue(nowMs));

const running = given(session).after(
  run(createSession(create(ProfileSchema))),
  run(boxStarted(1)),
  send('a'),
  send('b'),
);
const limited = running.after(fail('a', RESET_MS));

describe('a queue at a usage limit', () => {
  it('plays on when the limit resets, and not before', () => {
    expect(limited.when(at(RESET_MS - 1))).toEqual([]);
    expect(typesOf(limited.when(at(RESET_MS)))).toEqual(['QueueResumed', 'TurnRequested']);
    expect(limited.after(at(RESET_MS)).state.resumesAtMs).toBeUndefined();
  });

  it('waits for the reset that the latest refusal named', () => {
    expect(limited.after(send('c'), fail('c', RESET_MS * 2)).state.resumesAtMs).toBe(RESET_MS * 2);
  });

  it.each([
    ['a pause', limited.after(run(pauseQueue))],
    ['a cancel', limited.after(run(cancelTurn))],
    ['a stop', limited.after(run(stopSession))],
    ['a pause during the refused turn', running.after(run(pauseQueue), fail('a', RESET_MS))],
    ['a failure of another kind', limited.after(send('c'), fail('c'))],
    ['an early resume and a failure', limited.after(run(resumeQueue), fail('b'))],
  ])('stays paused after %s', (_name, scenario) => {
    expect(scenario.after(at(RESET_MS * 10)).state.paused).toBe(true);
  });
});
