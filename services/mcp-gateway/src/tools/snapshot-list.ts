import { AgentTools, SnapshotReason } from '@sessionboxer/contracts';
import { z } from 'zod';
import { wordOf } from '../shapes/fields.js';
import { ownSnapshots, presentSnapshot, snapshotView } from '../shapes/snapshot.js';
import { defineTool } from './tool.js';

const SHOWN = 200;

export const snapshotList = defineTool({
  name: 'snapshot_list',
  description: `Lists this session's snapshots, oldest first, up to the latest ${SHOWN}.`,
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({}),
  output: z.object({
    snapshots: z.array(
      snapshotView.extend({ reason: z.string(), name: z.string().nullable(), pinned: z.boolean() }),
    ),
  }),
  async run(_input, context) {
    const latest = (await ownSnapshots(context)).slice(-SHOWN);
    return {
      snapshots: latest.map((it) => ({
        ...presentSnapshot(it),
        reason: wordOf(SnapshotReason[it.reason]),
        name: it.name ?? null,
        pinned: it.pinned,
      })),
    };
  },
});
