import type { Relative } from '@sessionboxer/contracts';
import { z } from 'zod';
import { presentSession, sessionView } from '../sessions/session.view.js';
import { forkOriginView, presentForkOrigin } from '../shapes/fork-origin.js';

export const relativeView = z
  .object({
    id: z.string(),
    forkedFrom: forkOriginView,
    session: sessionView.nullable().describe('Null if it is deleted, and has forks that are not.'),
  })
  .meta({ id: 'Relative' });

export type RelativeView = z.output<typeof relativeView>;

export function presentRelative({ id, forkedFrom, session }: Relative): RelativeView {
  return {
    id,
    forkedFrom: presentForkOrigin(forkedFrom),
    session: session ? presentSession(session) : null,
  };
}
