import { type Session, SessionStatus } from './gen/sessions/v1/session_pb.js';

export function isAlive({ status }: Pick<Session, 'status'>): boolean {
  return [SessionStatus.CREATING, SessionStatus.IDLE, SessionStatus.RUNNING].includes(status);
}
