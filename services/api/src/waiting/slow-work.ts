import {
  type ChatMessage,
  MessageState,
  type Session,
  SessionStatus,
  type Snapshot,
  SnapshotState,
} from '@sessionboxer/contracts';
import type { Services } from '@sessionboxer/service-kit';
import type { SlowWork } from './settle.js';

/** A session's box being started or stopped. */
export function boxOf({ sessions }: Services, sessionId: string): SlowWork<Session> {
  return {
    read: (waitMs, options) => sessions.getSession({ sessionId, waitMs }, options),
    isSettled: ({ status }) => status !== SessionStatus.CREATING,
  };
}

/** Under the request id that cancelled, the call cancels nothing more and only waits. */
export function cancellationIn({ turns }: Services, sessionId: string): SlowWork<Session> {
  return {
    read: (waitMs, options) => turns.cancelTurn({ sessionId, waitMs }, options),
    isSettled: ({ status }) => status !== SessionStatus.RUNNING,
  };
}

export function turnOf(
  { turns }: Services,
  sessionId: string,
  messageId: string,
): SlowWork<ChatMessage> {
  return {
    read: (waitMs, options) => turns.getMessage({ sessionId, messageId, waitMs }, options),
    isSettled: ({ state }) => state !== MessageState.QUEUED && state !== MessageState.RUNNING,
  };
}

export function takingOf({ snapshots }: Services, snapshotId: string): SlowWork<Snapshot> {
  return {
    read: (waitMs, options) => snapshots.getSnapshot({ snapshotId, waitMs }, options),
    isSettled: ({ state }) => state !== SnapshotState.PENDING,
  };
}
