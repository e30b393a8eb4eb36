import * as contracts from '@sessionboxer/contracts';
import { audit } from '@sessionboxer/event-store';

export const AUDITED = [
  audit(contracts.SessionCreatedSchema, 'session.created', ({ profile }) => ({
    detail: profile?.forkedFrom && `forked from ${profile.forkedFrom.sessionId}`,
  })),
  audit(contracts.SessionChangedSchema, 'session.changed'),
  audit(contracts.SessionStoppedSchema, 'session.stopped', ({ reason, idle }) => ({
    why: idle ? 'It was idle.' : reason,
  })),
  audit(contracts.SleepEndedSchema, 'session.stopped', ({ reason }) => ({ why: reason })),
  audit(contracts.SessionResumedSchema, 'session.resumed'),
  audit(contracts.SessionDeletedSchema, 'session.deleted'),
  audit(contracts.ReplacementBegunSchema, 'session.box_replaced', ({ kind }) => ({
    detail: contracts.ReplacementKind[kind].toLowerCase(),
  })),
  audit(contracts.MessageQueuedSchema, 'message.sent', ({ prompt }) => ({ detail: prompt?.id })),
  audit(contracts.MessageEditedSchema, 'message.edited', ({ prompt }) => ({ detail: prompt?.id })),
  audit(contracts.MessageDroppedSchema, 'message.dropped', (it) => ({ detail: it.messageId })),
  audit(contracts.TurnCancelRequestedSchema, 'turn.cancelled', (it) => ({ detail: it.messageId })),
  audit(
    contracts.SnapshotWantedSchema,
    'snapshot.requested',
    ({ snapshot }) =>
      snapshot?.reason === contracts.SnapshotReason.MANUAL && { detail: snapshot.id },
  ),
];
