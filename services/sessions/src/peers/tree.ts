import { type Caller, type Profile, Refusal } from '@sessionboxer/contracts';
import { type EventStore, type Transaction } from '@sessionboxer/event-store';
import { ArrayContains } from 'typeorm';
import { haltSession } from '../lifecycle/lifecycle.js';
import { runOnSession } from '../session/run-on-session.js';
import { profileOf, session, told } from '../session/session.js';
import { sessionRows } from '../session/sessions.projection.js';

/**
 * The session whose agent is about to start another, if an agent is. It stays locked, so a tree
 * that is being stopped either has the new session in it, or refuses it.
 */
export async function actingSession(tx: Transaction): Promise<Profile | undefined> {
  const sessionId = tx.caller.actor?.sessionId;
  if (sessionId === undefined) return undefined;
  await tx.stream(session.kind, sessionId).lock();
  const state = await tx.load(session, sessionId);
  if (!state.sway.halted) return profileOf(state);
  const message =
    'A person has stopped this session and its descendants. It can start no session until a person resumes it.';
  throw new Refusal('conflict', 'session_halted', message);
}

export async function haltTree(tx: Transaction, rootId: string, reason?: string): Promise<void> {
  await runOnSession(tx, rootId, haltSession(reason));
  const where = { tenantId: tx.tenantId, ancestors: ArrayContains([rootId]) };
  const halted = new Set<string>();
  // Until it is locked, each of them may still add a child.
  for (let isComplete = false; !isComplete;) {
    const rows = await tx.manager.find(sessionRows, { select: { id: true }, where });
    const fresh = rows.filter(({ id }) => !halted.has(id));
    for (const { id } of fresh) {
      await runOnSession(tx, id, told(haltSession(reason)));
      halted.add(id);
    }
    isComplete = fresh.length === 0;
  }
}

/** The member whose own credentials a session would use that the caller makes. */
export async function sponsorOf(store: EventStore, caller: Caller): Promise<string | undefined> {
  const { sessionId, userId } = caller.actor ?? {};
  if (sessionId === undefined) return userId;
  return (await store.transact(caller, (tx) => tx.load(session, sessionId))).profile?.sponsorId;
}
