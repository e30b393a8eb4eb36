import type { Session } from '@sessionboxer/sdk';
import { useNavigate, useOutletContext, useParams } from 'react-router';

export function useIdInAddress(): string {
  return useParams()['id']?.toLowerCase() ?? '';
}

/** For a dialog that has an address under a session's. */
export function useSessionDialog(): { session: Session; close: () => void } {
  const [session, navigate] = [useOutletContext<Session>(), useNavigate()];
  return { session, close: () => void navigate(`/sessions/${session.id}`, { replace: true }) };
}
