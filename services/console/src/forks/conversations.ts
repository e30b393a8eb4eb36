import type { Session, Shapes } from '@sessionboxer/sdk';

export type Conversation = Shapes['Conversation'];
type Origin = Pick<Session, 'agent' | 'status' | 'asleep'>;

export const CONVERSATIONS = [
  {
    value: 'continue',
    label: 'Continue it',
    about: 'The chat and the agent’s memory, as far as the snapshot.',
  },
  { value: 'new', label: 'Start a new one', about: 'An empty chat on the same files.' },
  {
    value: 'handoff',
    label: 'Hand off',
    about: 'The origin’s agent writes a document, which opens a new chat.',
  },
] as const;

/** Why a fork with that agent cannot have that conversation, if it cannot. */
export function obstacleTo(
  conversation: Conversation,
  origin: Origin,
  agent: string,
): string | undefined {
  if (conversation === 'continue' && agent !== origin.agent)
    return 'Memory does not move between agents.';
  if (conversation === 'handoff' && origin.status !== 'idle' && !origin.asleep)
    return 'The origin must be idle, with its Sandbox running.';
  return undefined;
}

/** What was wished for if that is possible, or else what keeps the most. */
export function conversationFor(
  wished: string | null,
  origin: Origin,
  agent: string,
): Conversation {
  const possible = (['continue', 'handoff', 'new'] as const).filter(
    (it) => !obstacleTo(it, origin, agent),
  );
  return possible.find((it) => it === wished) ?? possible[0] ?? 'new';
}
