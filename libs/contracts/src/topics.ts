import { Topic } from './gen/automations/v1/webhooks_pb.js';

/** What a webhook's body and the API call each topic. */
export const TOPIC_NAMES = [
  ['turn.ended', Topic.TURN_ENDED],
  ['approval.wanted', Topic.APPROVAL_WANTED],
  ['snapshot.failed', Topic.SNAPSHOT_FAILED],
  ['session.failed', Topic.SESSION_FAILED],
] as const;
