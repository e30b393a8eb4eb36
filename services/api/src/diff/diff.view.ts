import { ChangeKind, type Patch, type PathChange } from '@sessionboxer/contracts';
import { z } from 'zod';
import { Words } from '../shapes/words.js';

const kinds = new Words([
  ['added', ChangeKind.ADDED],
  ['changed', ChangeKind.CHANGED],
  ['removed', ChangeKind.REMOVED],
]);

export const changeView = z.object({ path: z.string(), kind: kinds.word }).meta({ id: 'Change' });

export const patchView = z
  .object({
    patch: z.string().nullable().describe('In the unified format.'),
    reason: z.string().nullable().describe('Why there is no patch.'),
  })
  .meta({ id: 'Patch' });

export type ChangeView = z.output<typeof changeView>;
export type PatchView = z.output<typeof patchView>;

export function presentChange({ path, kind }: PathChange): ChangeView {
  return { path, kind: kinds.of(kind) };
}

export function presentPatch({ result }: Patch): PatchView {
  return {
    patch: result.case === 'text' ? result.value : null,
    reason: result.case === 'reason' ? result.value : null,
  };
}
