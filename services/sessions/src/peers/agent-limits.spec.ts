import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import {
  ActorKind,
  AgentCreate,
  AgentTools,
  ProfileSchema,
  PromptSchema,
  TurnOutcome,
  When,
} from '@sessionboxer/contracts';
import { given, typesOf } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import { boxStarted, createSession, haltSession } from '../lifecycle/lifecycle.js';
import { dropQueued, pauseQueue, resumeQueue } from '../queue/queue.js';
import { withConsequences } from '../session/run-on-session.js';
import { session } from '../session/session.js';
import { sendMessage, turnEnded } from '../turns/turns.js';
import { checkAgentMessage, dropHeldRun, wakeBy } from './agent-limits.js';
import { asChildOf } from './children.js';

const PERSON = { kind: ActorKind.USER, userId: 'owner' };
const SELF = { kind: ActorKind.SELF, sessionId: 'me' };
const PEER = { kind: ActorKind.SESSION, sessionId: 'peer' };
const OUTSIDER = { kind: ActorKind.SESSION, userId: 'owner' };
const PEERS_SCHEDULE = { kind: ActorKind.SCHEDULE, sessionId: 'peer', scheduleId: 'theirs' };
const OWN_SCHEDULE = { kind: ActorKind.SCHEDULE, sessionId: 'me', scheduleId: 'mine' };

let sent = 0;
const run = (...commands) => withConsequences(0, ...commands);
const send = (author, fields = {}) => {
  const prompt = create(PromptSchema, { id: `m${++sent}`, author, ...fields });
  return run(
    dropHeldRun(prompt),
    checkAgentMessage(prompt, 'me'),
    sendMessage(prompt, author === SELF ? When.QUEUE : When.NOW),
  );
};
const endTurn = (state) =>
  run(
    turnEnded(
      { messageId: state.turn?.messageId ?? 'none', outcome: TurnOutcome.DONE, reachedAgent: true },
      'snapshot',
    ),
  )(state);
const idle = (fields = {}) =>
  given(session).after(run(createSession(create(ProfileSchema, fields))), run(boxStarted(1)));
const times = (count, ...commands) =>
  Array.from({ length: count }, () => commands.map((make) => make())).flat();
const selfQueuedTurns = (count) =>
  times(
    count,
    () => send(SELF),
    () => endTurn,
  );
const refusal = (code) => expect.objectContaining({ code });

describe('messages from agents', () => {
  it('are one in flight for each sender, until the turn ends or the message is dropped', () => {
    const busy = idle().after(send(PEER), send(OUTSIDER, { id: 'waiting' }));

    for (const sender of [PEER, PEERS_SCHEDULE, OUTSIDER])
      expect(() => busy.when(send(sender))).toThrow(refusal('message_in_flight'));
    expect(busy.after(endTurn, send(PEER)).state.queue).toHaveLength(1);
    expect(busy.after(run(dropQueued('waiting')), send(OUTSIDER)).state.queue).toHaveLength(1);
  });

  it("do not count a child's first prompt as in flight", () => {
    expect(idle().after(send(PEER, { opening: true }), send(PEER)).state.queue).toHaveLength(1);
  });

  it('do not pile up from one schedule', () => {
    const busy = idle().after(send(OWN_SCHEDULE), send({ ...OWN_SCHEDULE, scheduleId: 'another' }));

    expect(() => busy.when(send(OWN_SCHEDULE))).toThrow(refusal('message_in_flight'));
  });

  it("from a schedule replace the last run's, if a pause holds that", () => {
    const held = idle().after(
      send(PERSON),
      send(OWN_SCHEDULE),
      send(PEER),
      run(pauseQueue),
      endTurn,
    );

    const { turn, queue } = held.after(send(OWN_SCHEDULE, { id: 'next run' })).state;

    expect(turn.messageId).toBe('next run');
    expect(queue).toMatchObject([{ prompt: { author: PEER } }]);
  });

  it('wake no session of a tree that a person has stopped', () => {
    const halted = idle().after(run(haltSession()));

    expect(() => halted.when(wakeBy(PEERS_SCHEDULE))).toThrow(refusal('session_halted'));
    expect(typesOf(halted.when(wakeBy({ kind: ActorKind.SCHEDULE })))).toEqual(['SessionResumed']);
  });

  it('leave room in the queue for people', () => {
    const full = idle().after(run(pauseQueue), ...times(50, () => send(SELF)));

    expect(() => full.when(send(SELF))).toThrow(refusal('queue_full'));
    expect(() => full.when(send(PEER))).toThrow(refusal('queue_full'));
    expect(typesOf(full.when(send(PERSON)))).toContain('MessageQueued');
  });
});

describe('a session', () => {
  it("has its first hop until a turn starts, and then the last turn's", () => {
    const fork = idle({ firstHop: 3 });

    expect(fork.state.sway.hop).toBe(3);
    expect(fork.after(send(PEER, { hop: 4 }), endTurn).state.sway.hop).toBe(4);
    expect(fork.after(send(PERSON)).state.sway.hop).toBe(0);
  });

  it('pauses its queue before the 21st turn that its agent has queued, until a person resumes it', () => {
    const spent = idle().after(...selfQueuedTurns(20));

    expect(spent.when(send(SELF))).toMatchObject([
      {},
      { $typeName: 'sessions.v1.QueuePaused', forPerson: true },
    ]);
    expect(spent.after(send(SELF), run(resumeQueue)).state.turn).toBeDefined();
    expect(spent.after(send(PERSON), endTurn, send(SELF)).state.turn).toBeDefined();
  });

  it('plays no more than 20 such turns without a person, whatever agents and schedules send', async () => {
    const step = fc.constantFrom(
      SELF,
      SELF,
      SELF,
      SELF,
      PEER,
      OWN_SCHEDULE,
      PEERS_SCHEDULE,
      'end',
      'end',
      'end',
      'end',
      'end',
    );
    let most = 0;
    const property = fc.property(fc.array(step, { minLength: 120, maxLength: 200 }), (steps) => {
      let [scenario, played] = [idle(), 0];
      for (const author of steps) {
        try {
          const events = scenario.when(author === 'end' ? endTurn : send(author));
          played += events.filter(
            (it) =>
              it.$typeName === 'sessions.v1.TurnRequested' &&
              it.prompt.author.kind === ActorKind.SELF,
          ).length;
          scenario = scenario.after(() => events);
        } catch (error) {
          if (!['message_in_flight', 'queue_full'].includes(error.code)) throw error;
        }
      }
      most = Math.max(most, played);
    });

    await fc.assert(property, { numRuns: 50 });
    expect(most).toBe(20);
  });

  it('stops after the turn that it was made for, unless a person has taken it over', () => {
    const running = idle().after(send(OWN_SCHEDULE, { thenStop: true }));

    expect(running.after(endTurn).state.box).toBe('stopping');
    expect(running.after(send(SELF), endTurn, endTurn).state.box).toBe('stopping');
    expect(running.after(send(PERSON), endTurn, endTurn).state.box).toBe('up');
  });
});

describe('a child', () => {
  const wide = { agentTools: AgentTools.ALL, agentCreate: AgentCreate.ALLOW, ancestors: ['root'] };
  const narrow = {
    agentTools: AgentTools.SESSION,
    agentCreate: AgentCreate.ASK,
    ancestors: ['root'],
  };
  const caller = { actor: PEER, hop: 2 };

  it("is no wider than its parent, nor than the tenant's defaults", () => {
    const expected = { ...narrow, ancestors: ['root', 'peer'], firstHop: 2, budgetUsd: 0 };

    expect(asChildOf(narrow, wide, caller)).toEqual(expected);
    expect(asChildOf(wide, narrow, caller)).toEqual(expected);
  });

  it("passes neither its ancestors nor its hop to a person's fork of it", () => {
    expect(asChildOf(undefined, { ...wide, firstHop: 3 }, { actor: PERSON, hop: 0 })).toMatchObject(
      { ancestors: [], firstHop: 0 },
    );
  });
});
