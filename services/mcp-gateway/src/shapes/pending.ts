import { type Approval, type Attempted, type DeedResult, present } from '@sessionboxer/contracts';
import { z } from 'zod';
import { presentTime } from './fields.js';

/** Of a tool that may have to ask a person. Its own fields come only once `pending` is false. */
export const maybePending = z.object({
  pending: z.boolean().describe('If true, nothing is done until a person allows it.'),
  id: z.string().optional(),
  summary: z.string().optional(),
  expiresAt: z.string().optional(),
  hint: z.string().optional(),
});

export function presentPending({
  id,
  summary,
  expiresAt,
}: Approval): z.output<typeof maybePending> {
  const hint =
    'A person has to allow this. Call approval_wait with this id, or end your turn: it is carried out once allowed. Do not ask again.';
  return { pending: true, id, summary, expiresAt: presentTime(expiresAt), hint };
}

/** For a deed that never needs a card. */
export function resultOf(outcome: Attempted['outcome']): DeedResult {
  return present(outcome.case === 'result' ? outcome.value : undefined, 'result');
}
