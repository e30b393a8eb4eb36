import {
  type Caller,
  present,
  type Profile,
  Refusal,
  SessionStatus,
} from '@sessionboxer/contracts';
import { onBehalfOf, type Services } from '@sessionboxer/service-kit';

export async function runningProfile(
  { sessions }: Services,
  caller: Caller,
  sessionId: string,
): Promise<Profile> {
  const { status, profile } = await sessions.getSession({ sessionId }, onBehalfOf(caller));
  if (status === SessionStatus.IDLE || status === SessionStatus.RUNNING)
    return present(profile, 'profile');
  const step =
    status === SessionStatus.CREATING ? 'Wait until it has started' : 'Resume the session';
  throw new Refusal(
    'conflict',
    'box_not_running',
    `The box is not running. ${step}, and ask again.`,
  );
}
