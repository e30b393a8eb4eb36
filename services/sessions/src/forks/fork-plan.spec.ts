import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import {
  ActorKind,
  Conversation,
  ForkChoiceSchema,
  LIMITS,
  newCaller,
  ProfileSchema,
  QueueChoice,
  Refusal,
} from '@sessionboxer/contracts';
import { READ_FIRST, TAKE_UP } from '../handoff/wording.js';
import { session } from '../session/session.js';
import { planFork } from './fork-plan.js';

const { CONTINUE, NEW, HANDOFF } = Conversation;
const caller = newCaller('tenant', { kind: ActorKind.USER, name: 'Forker' });
const prompt = (id, text = id) => ({ id, text, author: { name: 'Writer' } });
const agents = [
  { name: 'first' },
  { name: 'second' },
  { name: 'unpaid', title: 'Unpaid', needsCredential: true },
];

function plan(choice, current = [prompt('both', 'edited'), prompt('today')]) {
  const profile = create(ProfileSchema, {
    title: 'T',
    agent: 'first',
    model: 'm',
    options: { o: '1' },
  });
  return planFork(caller, create(ForkChoiceSchema, choice), {
    originId: 'origin',
    origin: { ...session.initial, profile, queue: current.map((it) => ({ prompt: it })) },
    agents,
    snapshotId: 'snapshot',
    snapshotQueue: [prompt('then'), prompt('both')],
  });
}

describe('a fork', () => {
  it.each([
    [{}, []],
    [{ prompt: 'new' }, ['new']],
    [{ copyQueue: true }, ['edited', 'today']],
    [{ prompt: 'new', copyQueue: true }, ['new', 'edited', 'today']],
    [{ queuedMessageId: 'today' }, ['today']],
    [{ queuedMessageId: 'today', copyQueue: true }, ['today', 'edited']],
    [{ queuedMessageId: 'both', copyQueue: true }, ['both', 'then']],
    [{ queuedMessageId: 'both', copyQueue: true, queue: QueueChoice.CURRENT }, ['edited', 'today']],
    [{ copyQueue: true, queue: QueueChoice.SNAPSHOT }, ['then', 'both']],
  ])('given %j plays %j, with any conversation', (choice, texts) => {
    const textsWith = (conversation) =>
      plan({ ...choice, conversation }).messages.map(({ text }) => text);
    const hasFirst = 'prompt' in choice || 'queuedMessageId' in choice;

    expect([textsWith(CONTINUE), textsWith(NEW)]).toEqual([texts, texts]);
    expect(textsWith(HANDOFF)).toEqual(hasFirst ? texts : [TAKE_UP, ...texts]);
  });

  it('has its agent read the handoff before a slash command', () => {
    const { messages } = plan({ conversation: HANDOFF, prompt: '/fix-tests' });

    expect(messages.map(({ text }) => text)).toEqual([READ_FIRST, '/fix-tests']);
  });

  it('gives a copy a new id, and leaves it its author', () => {
    const [own, copy] = plan({ prompt: 'new', copyQueue: true }).messages;

    expect([own?.author?.name, copy?.author?.name]).toEqual(['Forker', 'Writer']);
    expect(copy?.id).not.toBe('both');
  });

  it("keeps the origin's model and options only with the origin's agent", () => {
    expect(plan({ conversation: HANDOFF }).profile).toMatchObject({
      model: 'm',
      options: { o: '1' },
    });
    const { model, options } = plan({ agent: 'second', conversation: HANDOFF }).profile;
    expect([model, options]).toEqual([undefined, {}]);
  });

  it.each([
    [{ agent: 'second' }, 'conversation'],
    [{ agent: 'unpaid', conversation: NEW }, 'agent'],
    [{ agent: 'unknown' }, 'agent'],
    [{ prompt: ' ' }, 'prompt'],
    [{ prompt: 'new', queuedMessageId: 'today' }, 'queuedMessageId'],
    [{ queuedMessageId: 'played' }, 'queuedMessageId'],
    [{ queuedMessageId: 'today', queue: QueueChoice.SNAPSHOT }, 'queuedMessageId'],
  ])('is refused given %j, at the field %s', (choice, field) => {
    expect(() => plan(choice)).toThrow(expect.objectContaining({ field }));
    expect(() => Refusal.within('forks.1', () => plan(choice))).toThrow(
      expect.objectContaining({ field: `forks.1.${field}` }),
    );
  });

  it('is refused if its messages would not fit its queue', () => {
    const full = Array.from({ length: LIMITS.queuedMessages }, (_, n) => prompt(`${n}`));

    expect(plan({ copyQueue: true }, full).messages).toHaveLength(LIMITS.queuedMessages);
    expect(() => plan({ copyQueue: true, prompt: 'new' }, full)).toThrow('copyQueue');
  });
});
