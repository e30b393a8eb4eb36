import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import {
  Conversation,
  ProfileSchema,
  PromptSchema,
  Refusal,
  SnapshotReason,
  TurnOutcome,
  When,
} from '@sessionboxer/contracts';
import { inSequence } from '@sessionboxer/event-store';
import { given, typesOf } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import { baseFork } from '../forks/forks.js';
import {
  boxFailed,
  boxStarted,
  createSession,
  deleteSession,
  requestBox,
  stopSession,
} from '../lifecycle/lifecycle.js';
import { nextDeadline, passDeadlines } from '../session/deadlines.js';
import { session } from '../session/session.js';
import { holdForSnapshot, snapshotReady } from '../snapshot-holds/snapshot-holds.js';
import { entriesFor } from '../transcript/entries.js';
import { cancelTurn, sendMessage, startNextTurn, turnEnded } from '../turns/turns.js';
import {
  beginHandoff,
  checkHandoff,
  missHandoff,
  receiveHandoff,
  withdrawFromHandoff,
} from './handoff.js';

const DUE = 600_000;

const run = (command) => inSequence(session, command, checkHandoff, requestBox, startNextTurn(0));
const profile = (fields) => create(ProfileSchema, { image: 'box', autoSnapshot: true, ...fields });
const send = (id) => run(sendMessage(create(PromptSchema, { id, text: id }), When.QUEUE));
const end = (messageId, outcome = TurnOutcome.DONE, more = {}) =>
  run(turnEnded({ messageId, outcome, reachedAgent: true, ...more }, 'automatic'));
const hold = run(holdForSnapshot({ id: 'for the fork', reason: SnapshotReason.FORK }));
const release = run(snapshotReady({ snapshotId: 'for the fork' }));
const begin = run(beginHandoff({ messageId: 'hidden', forkIds: ['one', 'two'], dueAtMs: DUE }));
const endings = (events) =>
  events.filter(({ $typeName }) => $typeName === 'sessions.v1.HandoffEnded');

const idle = given(session).after(run(createSession(profile())), run(boxStarted(1)));
const waiting = idle.after(hold, begin);
const writing = idle.after(begin);

describe("a handoff's origin", () => {
  it("writes it once the fork's snapshot is taken, before what was sent meanwhile", () => {
    expect(waiting.after(send('a')).when(release).at(-1)).toMatchObject({
      handoff: true,
      prompt: { id: 'hidden' },
    });
  });

  it('shows one marker for the whole turn, and takes no snapshot after it', () => {
    const events = [...idle.when(begin), ...writing.when(end('hidden'))];

    expect(typesOf(events)).toEqual([
      'HandoffBegun',
      'TurnRequested',
      'TurnClosed',
      'HandoffEnded',
    ]);
    expect(events.flatMap(entriesFor).map(({ body }) => body)).toEqual([
      { case: 'marker', value: 'Writing a handoff for a fork…' },
    ]);
  });

  it('plays its queue on when the hidden turn fails', () => {
    const failure = end('hidden', TurnOutcome.FAILED, { error: 'Usage limit.' });

    expect(writing.after(send('a')).when(failure).slice(1)).toMatchObject([
      { forkIds: ['one', 'two'], failure: 'Usage limit.' },
      { prompt: { id: 'a' }, handoff: false },
    ]);
  });

  it.each([
    ['in a turn', idle.after(send('a')), 'origin_busy'],
    ['about to write another', waiting, 'origin_busy'],
    ['still ending one that it gave up', writing.after(run(passDeadlines(DUE))), 'origin_busy'],
    ['stopped', idle.after(run(stopSession)), 'origin_not_running'],
    ['starting', given(session).after(run(createSession(profile()))), 'origin_not_running'],
  ])('refuses while it is %s', (_case, origin, code) => {
    expect(() => origin.when(begin)).toThrow(expect.objectContaining({ code }));
  });

  it.each([
    ['stopped before the turn', waiting, run(stopSession), 'was stopped'],
    ['in error before the turn', waiting, run(boxFailed(1, 'No memory.')), 'No memory.'],
    [
      'stopped in it',
      writing.after(run(stopSession)),
      end('hidden', TurnOutcome.CANCELLED),
      'stopped',
    ],
    [
      'cancelled',
      writing.after(run(cancelTurn)),
      end('hidden', TurnOutcome.CANCELLED),
      'cancelled',
    ],
    ['deleted', writing, deleteSession, 'was deleted'],
    ['out of time', writing, run(passDeadlines(DUE)), 'in time'],
  ])('fails it when %s', (_case, origin, command, reason) => {
    expect(endings(origin.when(command))).toMatchObject([
      { forkIds: ['one', 'two'], failure: expect.stringContaining(reason) },
    ]);
  });

  it('cancels the turn at the deadline, or when the last fork has withdrawn', () => {
    const halved = writing.after(run(withdrawFromHandoff('one')));

    expect(writing.when(run(passDeadlines(DUE - 1)))).toEqual([]);
    expect(writing.after(run(passDeadlines(DUE))).state.turn?.cancelling).toBe(true);
    expect(halved.state.turn?.cancelling).toBe(false);
    expect(halved.after(run(withdrawFromHandoff('two'))).state.turn?.cancelling).toBe(true);
  });

  it('gives each fork exactly one ending, whatever happens', async () => {
    const endTurn = (outcome) => (state) => end(state.turn?.messageId ?? '', outcome)(state);
    const happenings = fc.constantFrom(
      ...[release, send('a'), run(stopSession), run(cancelTurn), run(boxFailed(1, 'Gone.'))],
      ...[endTurn(TurnOutcome.DONE), endTurn(TurnOutcome.FAILED), deleteSession],
      run(withdrawFromHandoff('one')),
    );
    await fc.assert(
      fc.property(fc.array(happenings), (history) => {
        let origin = waiting;
        const told: string[] = [];
        for (const command of [...history, run(passDeadlines(DUE))]) {
          try {
            told.push(...endings(origin.when(command)).flatMap(({ forkIds }) => forkIds));
            origin = origin.after(command);
          } catch (error) {
            if (!(error instanceof Refusal)) throw error;
          }
        }
        expect(told.toSorted()).toEqual(['one', 'two']);
        expect(nextDeadline(origin.state)).toBeUndefined();
      }),
    );
  });
});

describe("a handoff's fork", () => {
  const forkedFrom = { sessionId: 'origin', conversation: Conversation.HANDOFF };
  const fork = (olderSnapshot?: number) =>
    given(session).after(
      run(createSession(profile({ forkedFrom, autoSnapshot: false }), [], [], olderSnapshot)),
      send('a'),
      send('b'),
      run(baseFork({ image: 'snapshot', conversationId: 'old' })),
    );
  const receive = run(receiveHandoff('All about it.'));

  it('gets its box, with no memory, only once the document is there', () => {
    expect(fork().state.box).toBe('wanted');
    expect(fork().when(receive).at(-1).source).toEqual(
      expect.not.objectContaining({ conversationId: 'old' }),
    );
    expect(fork().after(receive).state.box).toBe('starting');
  });

  it('sends the document with each message until one has reached the agent', () => {
    const withIt = [expect.stringContaining('All about it.')];
    const first = fork().after(receive, run(boxStarted(1)));
    const lost = end('a', TurnOutcome.DONE, { reachedAgent: false });

    expect(
      fork()
        .after(receive)
        .when(run(boxStarted(1)))
        .at(-1).notes,
    ).toEqual(withIt);
    expect(first.when(lost).at(-1).notes).toEqual(withIt);
    expect(first.when(end('a')).at(-1).notes).toEqual([]);
    expect(first.after(end('a', TurnOutcome.FAILED)).state.incoming).toBeDefined();
  });

  it('says that the files are older, if its snapshot is', () => {
    expect(
      fork(3)
        .after(receive)
        .when(run(boxStarted(1)))
        .at(-1).notes[1],
    ).toContain('Snapshot 3');
  });

  it.each([
    [missHandoff('Usage limit.'), 'Usage limit.'],
    [receiveHandoff(' \n'), 'empty reply'],
  ])('ends in error without a document, for good', (command, reason) => {
    const failed = fork().after(run(command));

    expect(failed.state).toMatchObject({
      box: 'abandoned',
      error: expect.stringContaining(reason),
    });
    expect(failed.when(receive)).toEqual([]);
  });
});
