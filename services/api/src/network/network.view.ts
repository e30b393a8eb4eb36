import { BoxNetwork, EgressReason, type EgressRefused } from '@sessionboxer/contracts';
import { z } from 'zod';
import { presentTime, timeView } from '../shapes/time.js';
import { Words } from '../shapes/words.js';

export const boxNetwork = new Words([
  ['none', BoxNetwork.UNSPECIFIED],
  ['internal', BoxNetwork.INTERNAL],
  ['routed', BoxNetwork.ROUTED],
]);

const reasons = new Words([
  ['not_allowed', EgressReason.NOT_ALLOWED],
  ['not_public', EgressReason.NOT_PUBLIC],
  ['control_plane', EgressReason.CONTROL_PLANE],
]);

export const networkView = z.object({ network: boxNetwork.word }).meta({ id: 'Network' });

export const refusalView = z
  .object({
    host: z.string(),
    port: z.uint32(),
    reason: reasons.word,
    detail: z.string().describe('The cause, and what to do.'),
    at: timeView.describe('The first time.'),
  })
  .meta({ id: 'EgressRefusal' });

export type NetworkView = z.output<typeof networkView>;
export type RefusalView = z.output<typeof refusalView>;

export function presentRefusal({ host, port, reason, message, at }: EgressRefused): RefusalView {
  return { host, port, reason: reasons.of(reason), detail: message, at: presentTime(at) };
}
