import { timestampMs } from '@bufbuild/protobuf/wkt';
import {
  type HandoffBegun,
  type HandoffEnded,
  type HandoffReceived,
  present,
} from '@sessionboxer/contracts';
import type { SessionState } from '../session/session.js';

export interface OutgoingHandoff {
  readonly messageId: string;
  readonly forkIds: readonly string[];
  readonly dueAtMs: number;
}

export interface IncomingHandoff {
  /** Unset until the origin's agent has written it. */
  readonly document?: string;
  /** The number of the fork's snapshot, unless that was taken for it. */
  readonly olderSnapshot?: number;
}

export function changeByHandoff(
  event: HandoffBegun | HandoffEnded | HandoffReceived,
  { outgoing, incoming }: SessionState,
): Partial<SessionState> {
  switch (event.$typeName) {
    case 'sessions.v1.HandoffBegun': {
      const { messageId, forkIds, dueAt } = event;
      return { outgoing: { messageId, forkIds, dueAtMs: timestampMs(present(dueAt, 'deadline')) } };
    }
    case 'sessions.v1.HandoffEnded': {
      const forkIds = outgoing?.forkIds.filter((id) => !event.forkIds.includes(id)) ?? [];
      return { outgoing: outgoing && forkIds.length > 0 ? { ...outgoing, forkIds } : undefined };
    }
    case 'sessions.v1.HandoffReceived':
      return { incoming: { ...incoming, document: event.document } };
  }
}

export function awaitsHandoff({ incoming }: SessionState): boolean {
  return incoming !== undefined && incoming.document === undefined;
}
