import { AgentTools, Refusal, SnapshotReason, SnapshotState } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { MAX_WAIT_SECONDS } from '../shapes/fields.js';
import { awaitSnapshot, presentSnapshot, snapshotView } from '../shapes/snapshot.js';
import { defineTool } from './tool.js';

export const snapshot = defineTool({
  name: 'snapshot',
  description:
    'Takes a snapshot of your box as it is now: files, installed packages and your own memory. ' +
    'The user can fork a new session from it. Take one before a risky change. The box is paused ' +
    'meanwhile. If `state` is still "pending", it will finish by itself.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({}),
  output: snapshotView,
  async run(_input, context) {
    const { services, caller, self } = context;
    const request = { sessionId: self.id, reason: SnapshotReason.MANUAL };
    const { id } = await services.snapshots.takeSnapshot(request, onBehalfOf(caller));
    const taken = await awaitSnapshot(id, MAX_WAIT_SECONDS * 1_000, context);
    if (taken.state !== SnapshotState.FAILED) return presentSnapshot(taken);
    throw new Refusal(
      'conflict',
      'snapshot_failed',
      `Snapshot ${taken.ordinal} failed: ${taken.error ?? ''}`,
    );
  },
  marker: ({ ordinal }) => `took Snapshot ${ordinal}`,
});
