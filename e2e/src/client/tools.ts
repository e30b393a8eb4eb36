// The `sessionboxer` tools, by way of the `shell` agent.
import { z } from 'zod';
import { Session } from './session.js';
import { ofKind, textsOf } from './transcript.js';

const fields = z.record(z.string(), z.unknown());

export function tool(name: string, args: object = {}): string {
  return `@${name} ${JSON.stringify(args)}`;
}

export function inParallel(count: number, line: string): string {
  return `${line} &\n`.repeat(count).trim();
}

export function resultIn(line: string | undefined): Record<string, unknown> {
  if (!line?.startsWith('{')) throw new Error(`The tool gave no result: ${line ?? ''}`);
  return fields.parse(JSON.parse(line));
}

/** A turn of one call, which must succeed. */
export async function use(
  session: Session,
  name: string,
  args?: object,
): Promise<Record<string, unknown>> {
  return resultIn(await session.ask(tool(name, args)));
}

/** The session that a result names. */
export function named(
  { api }: Pick<Session, 'api'>,
  result: { sessionId?: unknown } | null,
): Session {
  return new Session(api, z.string().parse(result?.sessionId));
}

export async function markersOf(session: Session): Promise<string[]> {
  return textsOf(ofKind(await session.transcript(), 'marker'));
}
