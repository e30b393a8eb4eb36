import { type Entry, isAlive } from '@sessionboxer/contracts';
import { inSequence, type Transaction } from '@sessionboxer/event-store';
import { NOT_PLAYED, noteUses } from '../attachments/attachment-store.js';
import { eraseDraft, readDraft } from '../handoff/draft.js';
import { checkHandoff, missHandoff, receiveHandoff } from '../handoff/handoff.js';
import { requestBox, stopIfDone } from '../lifecycle/lifecycle.js';
import { wakeIfNeeded } from '../lifecycle/sleep.js';
import { meter } from '../metering/meter.js';
import { pauseRunaway } from '../peers/agent-limits.js';
import { claimRoom } from '../quotas/quota-use.js';
import { advanceReplacement } from '../replacement/replacement.js';
import { entriesFor } from '../transcript/entries.js';
import { addEntries, lockTranscript } from '../transcript/transcript-store.js';
import { startNextTurn, withBriefDigest } from '../turns/turns.js';
import { followSession } from '../verification/follow-session.js';
import { session, type SessionCommand, type SessionEvent, type SessionState } from './session.js';
import { statusOf } from './sessions.projection.js';

/**
 * The commands, and then whatever has become possible: the next step of a rebuild, rewind or
 * handoff, starting or stopping the box, starting a turn. `entries` is the transcript's own length.
 */
export function withConsequences(entries: number, ...commands: SessionCommand[]): SessionCommand {
  return inSequence(
    session,
    ...commands,
    wakeIfNeeded,
    advanceReplacement(entries),
    checkHandoff,
    stopIfDone,
    requestBox,
    pauseRunaway,
    startNextTurn(entries),
  );
}

/** The way of every change to a session: its events, and the entries that the chat shows of them. */
export function runOnSession(
  tx: Transaction,
  sessionId: string,
  ...commands: SessionCommand[]
): Promise<SessionState> {
  return runUnderStamp(tx, sessionId, undefined, ...commands);
}

/** A turn that starts now says what its box must have been told, which spares the runtime a read. */
export async function runUnderStamp(
  tx: Transaction,
  sessionId: string,
  vaultStamp: string | undefined,
  ...commands: SessionCommand[]
): Promise<SessionState> {
  const counting = lockTranscript(tx, sessionId);
  const { before, events, state } = await tx.execute(
    session,
    sessionId,
    counting.then((entries) => withBriefDigest(vaultStamp, withConsequences(entries, ...commands))),
  );
  const staysUp = events.some((it) => it.$typeName === 'sessions.v1.StopDeferred' && !it.wanted);
  if (staysUp || (hasBox(state) && !hasBox(before)))
    await claimRoom(tx, before.profile === undefined);
  await meter(tx, sessionId, { before, events, state });
  const shown: Entry[] = [];
  for (const event of events) {
    if (event.$typeName === 'sessions.v1.MessageQueued' && event.prompt)
      await noteUses(tx, sessionId, event.prompt, NOT_PLAYED);
    shown.push(...entriesFor(event), ...(await followSession(tx, sessionId, event)));
  }
  await addEntries(tx, sessionId, await counting, shown);
  await deliverHandoffs(tx, sessionId, events);
  return state;
}

function hasBox(state: SessionState): boolean {
  return isAlive({ status: statusOf(state) });
}

/** In the origin's own transaction, so that no fork is left waiting for a handoff that has ended. */
export async function deliverHandoffs(
  tx: Transaction,
  originId: string,
  events: readonly SessionEvent[],
): Promise<void> {
  for (const event of events) {
    if (event.$typeName !== 'sessions.v1.HandoffEnded') continue;
    const { forkIds, failure } = event;
    const command =
      failure === undefined ? receiveHandoff(await readDraft(tx, originId)) : missHandoff(failure);
    for (const forkId of forkIds) await runOnSession(tx, forkId, command);
  }
  if (events.some((it) => it.$typeName === 'sessions.v1.TurnClosed' && it.handoff))
    await eraseDraft(tx, originId);
}
