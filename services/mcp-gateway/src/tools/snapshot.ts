import { timestampDate } from '@bufbuild/protobuf/wkt';
import {
  AgentTools,
  present,
  Refusal,
  SnapshotReason,
  SnapshotState,
} from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { defineTool } from './tool.js';

const WAIT_MS = 20_000;

export const snapshot = defineTool({
  name: 'snapshot',
  description:
    'Takes a snapshot of your box as it is now: files, installed packages and your own memory. ' +
    'The user can fork a new session from it. Take one before a risky change. The box is paused ' +
    'meanwhile. If `state` is still "pending", it will finish by itself.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({}),
  output: z.object({
    id: z.string(),
    ordinal: z.number(),
    state: z.enum(['pending', 'ready']),
    sizeBytes: z.number().nullable(),
    createdAt: z.string(),
  }),
  async run(_input, { services, caller, sessionId }) {
    const { id } = await services.snapshots.takeSnapshot(
      { sessionId, reason: SnapshotReason.MANUAL },
      onBehalfOf(caller),
    );
    const { ordinal, state, error, image, createdAt } = await services.snapshots.getSnapshot(
      { snapshotId: id, waitMs: WAIT_MS },
      onBehalfOf(caller, { waitMs: WAIT_MS }),
    );
    if (state === SnapshotState.FAILED) {
      throw new Refusal(
        'conflict',
        'snapshot_failed',
        `Snapshot ${ordinal} failed: ${error ?? ''}`,
      );
    }
    return {
      id,
      ordinal,
      state: image ? 'ready' : 'pending',
      sizeBytes: image?.sizeBytes ?? null,
      createdAt: timestampDate(present(createdAt, 'creation time')).toISOString(),
    } as const;
  },
  marker: ({ ordinal }) => `took Snapshot ${ordinal}`,
});
