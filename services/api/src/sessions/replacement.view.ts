import { type Replacement, ReplacementKind, ReplacementStep } from '@sessionboxer/contracts';
import { z } from 'zod';
import { Words } from '../shapes/words.js';

const kinds = new Words([
  ['rebuild', ReplacementKind.REBUILD],
  ['rewind', ReplacementKind.REWIND],
]);

const steps = new Words([
  ['stopping', ReplacementStep.STOPPING],
  ['saving', ReplacementStep.SAVING],
  ['starting', ReplacementStep.STARTING],
  ['removing', ReplacementStep.REMOVING],
  ['done', ReplacementStep.DONE],
  ['restoring', ReplacementStep.RESTORING],
  ['failed', ReplacementStep.FAILED],
]);

export const replacementView = z
  .object({
    kind: kinds.word,
    step: steps.word,
    savedSnapshotId: z.string().nullable().describe('The snapshot that it took of the old box.'),
    exportedBytes: z.number().describe("How far a rebuild's export has come."),
    error: z.string().nullable(),
  })
  .meta({ id: 'Replacement' });

export function presentReplacement(replacement: Replacement): z.output<typeof replacementView> {
  const { kind, step, savedSnapshotId = null, exportedBytes, error = null } = replacement;
  return { kind: kinds.of(kind), step: steps.of(step), savedSnapshotId, exportedBytes, error };
}
