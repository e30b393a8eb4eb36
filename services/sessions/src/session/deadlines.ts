import { inSequence } from '@sessionboxer/event-store';
import { expireHandoff } from '../handoff/handoff.js';
import { resumeIfDue } from '../queue/queue.js';
import { session, type SessionCommand, type SessionState } from './session.js';

/** When something is to happen to the session although nobody asks. */
export function nextDeadline({ outgoing, resumesAtMs }: SessionState): Date | undefined {
  const times = [outgoing?.dueAtMs, resumesAtMs].filter((ms) => ms !== undefined);
  return times.length > 0 ? new Date(Math.min(...times)) : undefined;
}

/** It leaves no deadline that is `nowMs` or earlier. */
export function passDeadlines(nowMs: number): SessionCommand {
  return inSequence(session, expireHandoff(nowMs), resumeIfDue(nowMs));
}
