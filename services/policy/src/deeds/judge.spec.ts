import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import {
  ActorKind,
  AgentCreate,
  AgentTools,
  DeedSchema,
  SessionSchema,
} from '@sessionboxer/contracts';
import { judge, targetOf } from './judge.js';

const SELF = { kind: ActorKind.SELF, name: 'Shell', sessionId: 'me' };
const OUTSIDER = { kind: ActorKind.SESSION, name: "Owner's agent", userId: 'owner' };
const SCHEDULE = { kind: ActorKind.SCHEDULE, name: 'Nightly', sessionId: 'me', scheduleId: 's' };

const madeBy = (sessionId) => ({ createdBy: { kind: ActorKind.SESSION, sessionId } });
const OTHERS = {
  stranger: { createdBy: { kind: ActorKind.USER, userId: 'owner' } },
  child: madeBy('me'),
  fork: { ...madeBy('me'), forkedFrom: { sessionId: 'me' } },
  cousin: { ...madeBy('stranger'), forkedFrom: { sessionId: 'stranger' } },
};

const at = (kind, sessionId, more?) => ({ case: kind, value: { sessionId, ...more } });
const scheduling = (kind) => ({ case: 'schedule', value: { plan: { task: { kind } } } });
const CREATE = { case: 'create', value: {} };
const DEEDS = {
  create: CREATE,
  fork: at('fork', 'me'),
  'message a stranger': at('message', 'stranger'),
  'message its fork': at('message', 'fork'),
  'message itself': at('message', 'me'),
  'wait for a stranger': at('wait', 'stranger'),
  'wait for its child': at('wait', 'child'),
  'wait for its fork': at('wait', 'fork'),
  "wait for another's fork": at('wait', 'cousin'),
  'wait for itself': at('wait', 'me'),
  'stop a stranger': at('stop', 'stranger'),
  'stop its child': at('stop', 'child'),
  'stop its fork': at('stop', 'fork'),
  'stop itself': at('stop', 'me'),
  'schedule itself': scheduling(at('message', 'me')),
  'schedule a stranger': scheduling(at('message', 'stranger')),
  'schedule new sessions': scheduling(CREATE),
};

function verdictOn(
  kind,
  { actor = SELF, hop = 0, callerHop = 0, halted = false, settings = {}, ...own } = {},
) {
  const profile = {
    title: 'Mine',
    agentTools: AgentTools.ALL,
    agentCreate: AgentCreate.ALLOW,
    ...own,
  };
  const speaker = actor.sessionId && create(SessionSchema, { id: 'me', hop, halted, profile });
  const deed = create(DeedSchema, { kind });
  const id = targetOf(deed);
  const target = id === 'me' ? speaker : id && create(SessionSchema, { id, profile: OTHERS[id] });
  return judge({ caller: { actor, hop: callerHop }, deed, speaker, target, settings });
}

function outcomeOf(kind, given) {
  try {
    return verdictOn(kind, given).doer.hop;
  } catch (refusal) {
    return refusal.code;
  }
}

const [NARROW, ITSELF, NOT_OWN, HOPS] = [
  'tool_not_allowed',
  'target_is_self',
  'not_own_child',
  'too_many_hops',
];

describe('a deed', () => {
  it.each([
    ['create', NARROW, 3, HOPS],
    ['fork', 3, 3, HOPS],
    ['message a stranger', NARROW, 3, HOPS],
    ['message its fork', NARROW, 3, HOPS],
    ['message itself', ITSELF, ITSELF, ITSELF],
    ['wait for a stranger', NARROW, 2, 4],
    ['wait for its child', NARROW, 2, 4],
    ['wait for its fork', 2, 2, 4],
    ["wait for another's fork", NARROW, 2, 4],
    ['wait for itself', ITSELF, ITSELF, ITSELF],
    ['stop a stranger', NARROW, NOT_OWN, NOT_OWN],
    ['stop its child', NARROW, 2, 4],
    ['stop its fork', 2, 2, 4],
    ['stop itself', ITSELF, ITSELF, ITSELF],
    ['schedule itself', 2, 2, 4],
    ['schedule a stranger', NARROW, 3, HOPS],
    ['schedule new sessions', NARROW, 3, HOPS],
  ])(
    'to %s gives %s under "session" and %s under "all" at hop 2, and %s at hop 4',
    (name, ...expected) => {
      const deed = DEEDS[name];

      expect([
        outcomeOf(deed, { agentTools: AgentTools.SESSION, hop: 2 }),
        outcomeOf(deed, { hop: 2 }),
        outcomeOf(deed, { hop: 4 }),
      ]).toEqual(expected);
      expect(outcomeOf(deed, { agentTools: AgentTools.OFF })).toBe(NARROW);
      expect(outcomeOf(deed, { halted: true })).toBe('session_halted');
    },
  );

  it('is put to a person if it creates sessions and the session must ask, or forks and the tenant asks', () => {
    const asked = (given) =>
      ['create', 'fork', 'message a stranger', 'schedule itself', 'schedule new sessions'].filter(
        (name) => verdictOn(DEEDS[name], given).asksPerson,
      );

    expect(asked({})).toEqual([]);
    expect(asked({ agentCreate: AgentCreate.ASK })).toEqual(['create', 'schedule new sessions']);
    expect(asked({ settings: { agentFork: AgentCreate.ASK } })).toEqual(['fork']);
  });

  it("is done under its session's title", () => {
    expect(verdictOn(CREATE).doer.actor).toMatchObject({
      kind: ActorKind.SESSION,
      name: 'Mine',
      sessionId: 'me',
    });
  });

  it("of a schedule has the schedule's hop, needs no card, and takes the agent's place", () => {
    const given = { actor: SCHEDULE, callerHop: 4, hop: 0, agentCreate: AgentCreate.ASK };

    expect(verdictOn(CREATE, given)).toMatchObject({
      doer: { hop: 4 },
      asksPerson: false,
      place: { parentId: 'me' },
    });
    expect(outcomeOf(CREATE, { ...given, agentTools: AgentTools.SESSION })).toBe(NARROW);
  });

  it('that may wake a child needs a place of that child’s parent', () => {
    const waking = (id) => verdictOn(at('message', id, { wake: true }), { actor: SCHEDULE }).place;

    expect(waking('cousin')).toEqual({ parentId: 'stranger', wokenId: 'cousin' });
    expect(waking('stranger')).toBeUndefined();
  });

  it('of an agent outside any box is hop 1, and counts against its key’s user', () => {
    expect(verdictOn(CREATE, { actor: OUTSIDER })).toMatchObject({
      doer: { hop: 1 },
      asksPerson: false,
      place: { parentId: 'owner' },
    });
    expect(outcomeOf(DEEDS['stop a stranger'], { actor: OUTSIDER })).toBe(NOT_OWN);
  });
});
