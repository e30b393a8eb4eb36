import { create } from '@bufbuild/protobuf';
import {
  type Caller,
  type Deed,
  type DeedResult,
  DeedResultSchema,
  MessageState,
  type Session,
} from '@sessionboxer/contracts';
import { onBehalfOf, type Services } from '@sessionboxer/service-kit';

/** Safe to repeat: each service carries out a request's id once. */
export async function perform(
  services: Services,
  doer: Caller,
  { kind }: Deed,
): Promise<DeedResult> {
  const options = onBehalfOf(doer);
  switch (kind.case) {
    case 'create':
      return resultAbout(await services.sessions.createSession(kind.value, options));
    case 'fork':
      return resultAbout(await services.forks.forkSession(kind.value, options));
    case 'stop':
      return resultAbout(await services.sessions.stopSession(kind.value, options));
    case 'message': {
      const { prompt, state } = await services.turns.sendMessage(kind.value, options);
      const { sessionId } = kind.value;
      return create(DeedResultSchema, {
        sessionId,
        messageId: prompt?.id,
        queued: state === MessageState.QUEUED,
      });
    }
    case 'schedule': {
      const { id, plan } = await services.schedules.createSchedule(kind.value, options);
      return create(DeedResultSchema, { scheduleId: id, title: plan?.name });
    }
    case 'wait':
    case undefined:
      return create(DeedResultSchema);
  }
}

function resultAbout({ id, url, profile }: Session): DeedResult {
  return create(DeedResultSchema, {
    sessionId: id,
    url,
    title: profile?.title,
    snapshotId: profile?.forkedFrom?.snapshotId,
  });
}
