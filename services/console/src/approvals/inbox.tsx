import { bodyOf } from '@sessionboxer/sdk';
import { CheckCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { usePendingApprovals, useSessions } from '../api/queries.js';
import { SessionLink } from '../sessions/author.js';
import { Page, Section } from '../ui/page.js';
import { Empty, Loaded, Notice } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { ApprovalCard, Outcome } from './approval-card.js';

export function Inbox(): ReactNode {
  const asking = useSessions().data?.filter(({ openQuestions }) => openQuestions.length > 0) ?? [];
  return (
    <Page title="Inbox">
      <Section title="Waiting for you">
        {asking.map(({ id }) => (
          <Notice key={id} tone="warning">
            The agent of <SessionLink id={id} /> has a question.
          </Notice>
        ))}
        <Loaded query={usePendingApprovals()}>
          {(pending) =>
            pending.length + asking.length === 0 ? (
              <div className="card">
                <Empty icon={CheckCheck} title="No agent is waiting">
                  <p>When one wants to create a Session, it asks here and in its chat.</p>
                </Empty>
              </div>
            ) : (
              pending.map((approval) => (
                <ApprovalCard key={approval.id} approval={approval}>
                  <small>
                    In <SessionLink id={approval.sessionId} />
                  </small>
                </ApprovalCard>
              ))
            )
          }
        </Loaded>
      </Section>
      <Section title="Notifications">
        <PagedTable
          label="Notifications"
          queryKey={['notifications']}
          pageOf={(query) => bodyOf(api.GET('/v1/notifications', { params: { query } }))}
          keyOf={({ id }) => id}
          empty="No agent has sent a notification."
          columns={{
            Notification: ({ text }) => text,
            Session: ({ sessionId }) => <SessionLink id={sessionId} />,
            When: ({ createdAt }) => <Time at={createdAt} />,
          }}
        />
      </Section>
      <Section title="Settled">
        <PagedTable
          label="Settled approvals"
          queryKey={['approval', 'settled']}
          pageOf={async (query) => {
            const { items, next } = await bodyOf(api.GET('/v1/approvals', { params: { query } }));
            return { items: items.filter(({ status }) => status !== 'pending'), next };
          }}
          keyOf={({ id }) => id}
          empty="No approval has been settled yet."
          columns={{
            Request: ({ summary }) => summary,
            Session: ({ sessionId }) => <SessionLink id={sessionId} />,
            Outcome: (approval) => <Outcome approval={approval} />,
          }}
        />
      </Section>
    </Page>
  );
}
