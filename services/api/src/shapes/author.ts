import { type Actor, ActorKind, present } from '@sessionboxer/contracts';
import { z } from 'zod';
import { Words } from './words.js';

const kinds = new Words([
  ['user', ActorKind.USER],
  ['session', ActorKind.SESSION],
  ['self', ActorKind.SELF],
  ['schedule', ActorKind.SCHEDULE],
  ['system', ActorKind.SYSTEM],
]);

export const authorView = z
  .object({
    kind: kinds.word,
    name: z.string(),
    userId: z.string().optional(),
    sessionId: z.string().optional(),
    scheduleId: z.string().optional(),
  })
  .meta({ id: 'Author' });

export function presentAuthor(actor: Actor | undefined): z.output<typeof authorView> {
  const { kind, name, userId, sessionId, scheduleId } = present(actor, 'author');
  return { kind: kinds.of(kind), name, userId, sessionId, scheduleId };
}
