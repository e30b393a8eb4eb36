import { bodyOf } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { SessionLink } from '../sessions/author.js';
import { Page } from '../ui/page.js';
import { Badge } from '../ui/states.js';
import { PagedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';

const shortened = (text: string | null): string =>
  text?.replace(/\b([\da-f]{8})-[\da-f-]{27}\b/g, '$1') ?? '';

export function Audit(): ReactNode {
  return (
    <Page title="Audit log">
      <PagedTable
        label="Audit log"
        queryKey={['audit']}
        pageOf={(query) => bodyOf(api.GET('/v1/audit', { params: { query } }))}
        keyOf={({ id }) => id}
        empty="Nothing has happened yet."
        columns={{
          When: ({ at }) => <Time at={at} />,
          Who: ({ actor }) => (
            <>
              {actor.name}{' '}
              {(actor.kind === 'self' || actor.kind === 'session') && (
                <Badge tone="accent">agent</Badge>
              )}
            </>
          ),
          What: ({ action }) => <span className="mono">{action}</span>,
          Subject: ({ subject }) => (
            <span title={subject}>
              <SessionLink id={subject} otherwise={shortened(subject)} />
            </span>
          ),
          Detail: ({ detail, why }) => (
            <>
              <span title={detail ?? undefined}>{shortened(detail)}</span>
              {why && <small>{why}</small>}
            </>
          ),
        }}
      />
    </Page>
  );
}
