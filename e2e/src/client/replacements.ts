// Rebuilds, rewinds and branches, as the API's documentation gives them.
import { z } from 'zod';
import { type Headers, WAIT } from './api.js';
import type { Session } from './session.js';
import * as shapes from './shapes.js';

const replaced = shapes.session.extend({
  replacement: z.object({
    kind: z.enum(['rebuild', 'rewind']),
    step: z.enum(['stopping', 'saving', 'starting', 'removing', 'done', 'restoring', 'failed']),
    savedSnapshotId: z.string().nullable(),
    exportedBytes: z.number(),
    error: z.string().nullable(),
  }),
});

const branch = z.object({
  name: z.string(),
  current: z.boolean(),
  snapshotId: z.string().nullable(),
  undoSnapshotId: z.string().nullable(),
});

type Replaced = z.output<typeof replaced>;

export async function rebuild({ api, path }: Session, headers: Headers = WAIT): Promise<Replaced> {
  return replaced.parse(await api.call('POST', `${path}/rebuild`, undefined, headers));
}

export async function rewind(
  { api, path }: Session,
  snapshotId: string | null,
  headers: Headers = WAIT,
): Promise<Replaced> {
  return replaced.parse(await api.call('POST', `${path}/rewind`, { snapshotId }, headers));
}

/** A session that is being rebuilt or rewound, or has been. */
export async function progressOf({ api, path }: Session, headers?: Headers): Promise<Replaced> {
  return replaced.parse(await api.call('GET', path, undefined, headers));
}

export function branchesOf({ api, path }: Session): Promise<z.output<typeof branch>[]> {
  return api.list(`${path}/branches`, branch);
}

export async function readBranch({ api, path }: Session, name: string): Promise<shapes.Entry[]> {
  const page = await api.call('GET', `${path}/transcript?branch=${name}`);
  return shapes.pageOf(shapes.entry).parse(page).items;
}
