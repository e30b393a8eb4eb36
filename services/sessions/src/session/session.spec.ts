import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import * as contracts from '@sessionboxer/contracts';
import {
  Conversation,
  LIMITS,
  Refusal,
  SnapshotReason,
  TurnOutcome,
  When,
} from '@sessionboxer/contracts';
import { inSequence } from '@sessionboxer/event-store';
import { given, typesOf } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import { abandonFork, baseFork, segmentsToReserve } from '../forks/forks.js';
import {
  boxFailed,
  boxStarted,
  boxStopped,
  createSession,
  deleteSession,
  requestBox,
  resumeSession,
  stopSession,
} from '../lifecycle/lifecycle.js';
import { changeQueued, dropQueued, pauseQueue, resumeQueue } from '../queue/queue.js';
import {
  holdForSnapshot,
  snapshotFailed,
  snapshotReady,
} from '../snapshot-holds/snapshot-holds.js';
import { entriesFor } from '../transcript/entries.js';
import { cancelTurn, sendMessage, startNextTurn, turnEnded } from '../turns/turns.js';
import { session } from './session.js';

/** A command with all that follows from it, as the service runs it. */
const run = (command) => inSequence(session, command, requestBox, startNextTurn(0));
const profile = (fields) => create(contracts.ProfileSchema, { image: 'box', ...fields });
const send = (id, when = When.NOW) =>
  run(sendMessage(create(contracts.PromptSchema, { id, text: id }), when));
const end = (messageId, outcome = TurnOutcome.DONE, reachedAgent = true) =>
  run(turnEnded({ messageId, outcome, reachedAgent }, `snapshot after ${messageId}`));
const played = (events) =>
  events
    .filter(({ $typeName }) => $typeName === 'sessions.v1.TurnRequested')
    .map(({ prompt }) => prompt.id);
const queued = ({ state }) => state.queue.map(({ prompt }) => prompt.id);

const creating = (fields) => given(session).after(run(createSession(profile(fields))));
const idle = (fields) => creating(fields).after(run(boxStarted(1)));
const running = (fields) => idle(fields).after(send('a'), send('b'));

describe('a session', () => {
  it('asks for its box when it is made', () => {
    expect(given(session).when(run(createSession(profile())))).toMatchObject([
      { $typeName: 'sessions.v1.SessionCreated' },
      { $typeName: 'sessions.v1.BoxRequested', run: 1, source: { image: 'box' } },
    ]);
  });

  it('cancels the turn and pauses the queue when it is stopped', () => {
    expect(typesOf(running().when(run(stopSession)))).toEqual([
      'TurnCancelRequested',
      'QueuePaused',
      'SessionStopped',
    ]);
  });

  it('leaves the queue paused when it is resumed, yet plays what is sent now', () => {
    const resuming = running().after(
      run(stopSession),
      end('a', TurnOutcome.CANCELLED),
      run(resumeSession),
    );

    expect(typesOf(resuming.when(run(boxStarted(2))))).toEqual(['SessionReady']);
    expect(played(resuming.after(send('c')).when(run(boxStarted(2))))).toEqual(['c']);
  });

  it('ignores news of an earlier run of its box', () => {
    const secondRun = creating().after(run(stopSession), run(resumeSession));
    const stale = [boxStarted(1), boxStopped(1), boxFailed(1, 'gone')];

    expect(stale.flatMap((news) => secondRun.when(run(news)))).toEqual([]);
  });

  it('refuses a message for now while it is stopped or in error, and says what to do', () => {
    expect(() => idle().after(run(stopSession)).when(send('a'))).toThrow('Resume it first');
    expect(() =>
      idle()
        .after(run(boxFailed(1, 'Out of memory.')))
        .when(send('a')),
    ).toThrow('Out of memory.');
    expect(typesOf(idle().after(run(stopSession)).when(send('a', When.QUEUE)))).toEqual([
      'MessageQueued',
    ]);
  });

  it('refuses commands and drops news once it is deleted', () => {
    const deleted = running().after(run(deleteSession));

    expect(() => deleted.when(send('c'))).toThrow('no such session');
    expect(deleted.when(end('a'))).toEqual([]);
  });
});

describe('the queue', () => {
  it('plays what arrived while the session was being made, in order', () => {
    const waiting = creating().after(send('a'), send('b'), send('c'));

    expect(
      played(waiting.when(inSequence(session, run(boxStarted(1)), end('a'), end('b')))),
    ).toEqual(['a', 'b', 'c']);
  });

  it('pauses at a failed turn, also for what was sent while the session was being made', () => {
    const started = creating().after(send('a'), send('b'), run(boxStarted(1)));

    expect(typesOf(started.when(end('a', TurnOutcome.FAILED)))).toEqual([
      'TurnClosed',
      'QueuePaused',
    ]);
  });

  it('pauses on cancel, even if the turn then ends well', () => {
    const cancelled = running().after(run(cancelTurn), end('a'));

    expect(queued(cancelled)).toEqual(['b']);
    expect(played(cancelled.when(run(resumeQueue)))).toEqual(['b']);
  });

  it('is left alone by a cancel with nothing to cancel', () => {
    expect(idle().when(run(cancelTurn))).toEqual([]);
  });

  it('lets a message past that is sent while a cancelled turn is still ending', () => {
    const ending = running().after(run(cancelTurn), send('c'));

    expect(played(ending.when(end('a', TurnOutcome.CANCELLED)))).toEqual(['c']);
  });

  it('plays an interrupting message first, and then goes on', () => {
    const interrupted = running().after(send('c', When.INTERRUPT));

    expect(
      played(interrupted.when(inSequence(session, end('a', TurnOutcome.CANCELLED), end('c')))),
    ).toEqual(['c', 'b']);
  });

  it('can be edited, reordered and dropped from', () => {
    const changed = running().after(
      send('c'),
      send('d'),
      changeQueued({ messageId: 'd', text: 'edited', position: 0 }),
      changeQueued({ messageId: 'b', position: 99 }),
      dropQueued('c'),
    );

    expect(changed.state.queue.map(({ prompt }) => prompt.text)).toEqual(['edited', 'b']);
    expect(() => changed.when(dropQueued('a'))).toThrow('not in the queue');
  });

  it('is bounded', () => {
    const full = creating().after(
      ...Array.from({ length: LIMITS.queuedMessages }, (_, n) => send(`${n}`)),
    );

    expect(() => full.when(send('one more'))).toThrow('Let some play');
  });
});

describe('snapshots', () => {
  const automatic = () => running({ autoSnapshot: true });

  it.each([TurnOutcome.DONE, TurnOutcome.CANCELLED, TurnOutcome.FAILED])(
    'follow a turn that ended as %i',
    (outcome) => {
      expect(typesOf(automatic().when(end('a', outcome))).at(-1)).toBe('SnapshotWanted');
    },
  );

  it('do not follow a turn that never reached the agent', () => {
    expect(typesOf(automatic().when(end('a', TurnOutcome.FAILED, false)))).not.toContain(
      'SnapshotWanted',
    );
  });

  it('hold the next turn until they are taken, or have failed', () => {
    const held = automatic().after(end('a'));
    const snapshotId = 'snapshot after a';

    expect(queued(held)).toEqual(['b']);
    expect(played(held.when(run(snapshotReady({ snapshotId, ordinal: 1 }))))).toEqual(['b']);
    expect(played(held.when(run(snapshotFailed({ snapshotId, error: 'Disk full.' }))))).toEqual([
      'b',
    ]);
  });

  it('show an automatic failure once, and again when its cause changes', () => {
    const fail = (id, error) => run(snapshotFailed({ snapshotId: `snapshot after ${id}`, error }));
    const again = automatic().after(end('a'), fail('a', 'Disk full.'), end('b'));

    expect(again.when(fail('b', 'Disk full.')).flatMap(entriesFor)).toEqual([]);
    expect(again.when(fail('b', 'No image.')).flatMap(entriesFor)).toMatchObject([
      { body: { case: 'error' } },
    ]);
  });

  it('are refused before the box has started', () => {
    expect(() => creating().when(holdForSnapshot({ id: 's' }))).toThrow('has not started');
  });
});

describe('a fork', () => {
  const source = {
    ordinal: 2,
    image: 'snapshot',
    conversationId: 'memory',
    ownEntries: 7,
    runningMessageId: 'm',
  };
  const fork = (conversation) => {
    const itsProfile = profile({
      forkedFrom: { sessionId: 'origin', snapshotId: 's', conversation },
    });
    const origin = {
      segments: [create(contracts.SegmentSchema, { sessionId: 'elder', length: 3 })],
    };
    return given(session).after(
      run(createSession(itsProfile, segmentsToReserve(origin, itsProfile))),
    );
  };

  it('that continues takes up the chat and the memory as far as the snapshot', () => {
    const events = fork(Conversation.CONTINUE).when(run(baseFork(source)));

    expect(events).toMatchObject([
      {
        inherited: [
          { sessionId: 'elder', length: 3 },
          { sessionId: 'origin', length: 7 },
        ],
      },
      {
        $typeName: 'sessions.v1.BoxRequested',
        source: { image: 'snapshot', conversationId: 'memory' },
      },
    ]);
    expect(entriesFor(events[0])[0].body.value).toMatchObject({
      messageId: 'm',
      outcome: TurnOutcome.CUT_SHORT,
    });
  });

  it('that is new takes up neither', () => {
    const [based, requested] = fork(Conversation.NEW).when(run(baseFork(source)));

    expect([based.inherited, entriesFor(based), requested.source.conversationId]).toEqual([
      [],
      [],
      undefined,
    ]);
  });

  it('tells its agent that it is the fork, once', () => {
    const ready = fork(Conversation.CONTINUE).after(run(baseFork(source)), run(boxStarted(1)));

    expect(ready.when(send('a')).at(-1).notes).toEqual([expect.stringContaining('is a fork')]);
    expect(ready.after(send('a'), end('a')).when(send('b')).at(-1).notes).toEqual([]);
  });

  it('tells it again if the turn did not reach it', () => {
    const ready = fork(Conversation.CONTINUE).after(run(baseFork(source)), run(boxStarted(1)));
    const unheard = ready.after(send('a'), end('a', TurnOutcome.CANCELLED, false));

    expect(unheard.when(send('b')).at(-1).notes).toHaveLength(1);
  });

  it('that was stopped while it waited for its snapshot starts only when it is resumed', () => {
    const stopped = fork(Conversation.NEW).after(run(stopSession));

    expect(typesOf(stopped.when(run(baseFork(source))))).toEqual(['ForkBased']);
    expect(typesOf(stopped.after(run(baseFork(source))).when(run(resumeSession)))).toEqual([
      'SessionResumed',
      'BoxRequested',
    ]);
  });

  it('without a snapshot stays in error', () => {
    const abandoned = fork(Conversation.CONTINUE).after(
      run(abandonFork('Its snapshot failed.')),
      run(stopSession),
    );

    expect(abandoned.state.segments).toEqual([]);
    expect(() => abandoned.when(run(resumeSession))).toThrow('fork again');
  });
});

describe('under any order of commands and news', () => {
  const steps = {
    now: (_state, id) => send(id),
    queue: (_state, id) => send(id, When.QUEUE),
    interrupt: (_state, id) => send(id, When.INTERRUPT),
    cancel: () => run(cancelTurn),
    pause: () => run(pauseQueue),
    unpause: () => run(resumeQueue),
    stop: () => run(stopSession),
    resume: () => run(resumeSession),
    snapshot: (_state, id) => run(holdForSnapshot({ id, reason: SnapshotReason.MANUAL })),
    started: (state) => run(boxStarted(state.run)),
    stopped: (state) => run(boxStopped(state.run)),
    failed: (state) => run(boxFailed(state.run, 'gone')),
    done: (state) => end(state.turn?.messageId ?? 'none'),
    turnFailed: (state) => end(state.turn?.messageId ?? 'none', TurnOutcome.FAILED),
    settled: (state) =>
      run(snapshotReady({ snapshotId: state.holds[0]?.id ?? 'none', ordinal: 1 })),
  };

  it('turns never overlap, and each accepted message plays exactly once', async () => {
    const orders = fc.array(fc.constantFrom(...Object.keys(steps)), { maxLength: 60, size: 'max' });
    await fc.assert(
      fc.property(orders, fc.boolean(), (names, autoSnapshot) => {
        let scenario = creating({ autoSnapshot });
        const history = [];
        const take = (name, id) => {
          try {
            const events = scenario.when(steps[name](scenario.state, id));
            scenario = scenario.after(() => events);
            history.push(...events);
          } catch (error) {
            if (!(error instanceof Refusal)) throw error;
          }
        };
        names.forEach((name, n) => take(name, `m${n}`));
        ['resume', 'started', 'unpause'].forEach((name) => take(name));
        for (let round = 0; round <= 2 * names.length; round++)
          ['done', 'settled'].forEach((name) => take(name));

        const accepted = history
          .filter(({ $typeName }) => $typeName.endsWith('MessageQueued'))
          .map(({ prompt }) => prompt.id);
        expect(played(history).toSorted()).toEqual(accepted.toSorted());
        expect(typesOf(history).filter((type) => /^Turn(Requested|Closed)$/.test(type))).toEqual(
          accepted.flatMap(() => ['TurnRequested', 'TurnClosed']),
        );
      }),
      { numRuns: 300 },
    );
  });
});
