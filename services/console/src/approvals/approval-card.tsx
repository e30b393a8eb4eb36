import { bodyOf, type Shapes } from '@sessionboxer/sdk';
import { useQuery } from '@tanstack/react-query';
import { ShieldQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, byId } from '../api/client.js';
import { useCan } from '../api/queries.js';
import { useAction } from '../api/use-action.js';
import { Fold } from '../chat/fold.js';
import { LongText } from '../chat/long-text.js';
import { SessionLink } from '../sessions/author.js';
import { Button } from '../ui/button.js';
import { countdown } from '../ui/format.js';
import { Badge, Notice } from '../ui/states.js';
import { useNow } from '../ui/time.js';

type Approval = Shapes['Approval'];

const OUTCOMES = {
  pending: 'Asked in the origin',
  allowed: 'Allowed',
  denied: 'Denied',
  expired: 'Denied as expired',
};

/** A fork's copy of a card is not the fork's to answer. */
export function ApprovalCard({
  approval: told,
  isCopy = false,
  children,
}: {
  approval: Approval;
  isCopy?: boolean;
  children?: ReactNode;
}): ReactNode {
  // The entry that settles it may be in another branch.
  const { data: current } = useQuery({
    queryKey: ['approval', told.id],
    queryFn: () => bodyOf(api.GET('/v1/approvals/{id}', byId(told.id))),
    enabled: told.status === 'pending',
  });
  const approval = told.status === 'pending' ? (current ?? told) : told;
  const { summary, request, status, error } = approval;
  const isOpen = status === 'pending' && !isCopy;
  return (
    <div className={`card ask ${isOpen ? 'open' : ''}`} role="group" aria-label={summary}>
      <div className="row top">
        <ShieldQuestion />
        <strong>{summary}</strong>
      </div>
      {children}
      {request.prompt && <LongText className="quoted" text={request.prompt} />}
      {request.repos.map(({ url, ref, name }) => (
        <p key={name} className="mono plain-text">
          {url}
          {ref && ` at ${ref}`}
        </p>
      ))}
      {request.document && (
        <Fold summary="Handoff document">
          <LongText text={request.document} />
        </Fold>
      )}
      {error && <Notice tone="error">{error}</Notice>}
      {isOpen ? <Answers {...approval} /> : <Outcome approval={approval} />}
    </div>
  );
}

function Answers({ id, expiresAt }: Approval): ReactNode {
  const leftMs = Date.parse(expiresAt) - useNow(1_000);
  const answering = useAction((verb: 'allow' | 'deny') =>
    api.POST(`/v1/approvals/{id}/${verb}`, byId(id)),
  );
  return (
    <div className="actions">
      <span className="start muted" role="timer">
        Expires in {countdown(leftMs)}
      </span>
      {useCan('member') && (
        <>
          <Button disabled={answering.isRunning} onClick={() => answering.run('deny')}>
            Deny
          </Button>
          <Button
            look="primary"
            disabled={answering.isRunning}
            onClick={() => answering.run('allow')}
          >
            Allow
          </Button>
        </>
      )}
    </div>
  );
}

export function Outcome({
  approval: { status, decidedBy, result },
}: {
  approval: Approval;
}): ReactNode {
  return (
    <div className="row wrap">
      <Badge tone={status === 'allowed' ? 'good' : 'plain'}>
        {OUTCOMES[status]}
        {status !== 'expired' && decidedBy && ` by ${decidedBy.name}`}
      </Badge>
      {result?.sessionId && <SessionLink id={result.sessionId} otherwise={result.title} />}
      {result?.scheduleId && <Link to={`/schedules/${result.scheduleId}`}>{result.title}</Link>}
    </div>
  );
}
