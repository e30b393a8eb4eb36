import {
  bodyOf,
  everyItem,
  type Session,
  type Sessionboxer,
  type Snapshot,
} from '@sessionboxer/sdk';
import { CommandError, UsageError } from '../report.js';

const ID_LENGTH = 36;
const SHOWN_LENGTH = 8;

export function short(id: string): string {
  return id.slice(0, SHOWN_LENGTH);
}

export function sessionsOf({ api }: Sessionboxer): AsyncIterable<Session> {
  return everyItem((after) =>
    api.GET('/v1/sessions', { params: { query: { after, limit: 1_000 } } }),
  );
}

export async function findSession(client: Sessionboxer, start: string): Promise<Session> {
  if (start.length === ID_LENGTH)
    return bodyOf(client.api.GET('/v1/sessions/{id}', { params: { path: { id: start } } }));
  return onlyWith(start, await Array.fromAsync(sessionsOf(client)), 'session', 'sessionboxer ls');
}

export function snapshotsOf({ api }: Sessionboxer, { id }: Session): Promise<Snapshot[]> {
  return Array.fromAsync(
    everyItem((after) =>
      api.GET('/v1/sessions/{id}/snapshots', {
        params: { path: { id }, query: { after: Number(after ?? 0) } },
      }),
    ),
  );
}

/** By its number, or by the start of its id. Without either, the latest that is ready. */
export async function findSnapshot(
  client: Sessionboxer,
  session: Session,
  name?: string,
): Promise<Snapshot> {
  const snapshots = await snapshotsOf(client, session);
  const listing = `sessionboxer ls ${short(session.id)}`;
  const number = /^#?(\d{1,5})$/.exec(name ?? '')?.[1];
  if (name !== undefined && number === undefined)
    return onlyWith(name, snapshots, 'snapshot', listing);
  const found = snapshots.findLast((it) =>
    number ? it.ordinal === Number(number) : it.state === 'ready',
  );
  if (found) return found;
  throw new CommandError(
    `The session has no ${number ? `snapshot ${number}` : 'snapshot'}. See \`${listing}\`.`,
  );
}

export function onlyWith<Thing extends { id: string }>(
  start: string,
  things: readonly Thing[],
  kind: string,
  listing: string,
): Thing {
  const prefix = start.trim().toLowerCase();
  if (prefix === '')
    throw new UsageError(`Give the id of a ${kind}, or its start. See \`${listing}\`.`);
  const [found, ...others] = things.filter(({ id }) => id.startsWith(prefix));
  if (!found)
    throw new CommandError(
      `No ${kind} has an id that starts with "${prefix}". See \`${listing}\`.`,
    );
  if (others.length === 0) return found;
  throw new CommandError(`${others.length + 1} ids start with "${prefix}". Give more of it.`);
}
