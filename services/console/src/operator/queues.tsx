import type { ReactNode } from 'react';
import { useList } from '../api/queries.js';
import { Section } from '../ui/page.js';
import { Badge } from '../ui/states.js';
import { LoadedTable } from '../ui/table.js';
import { useAdminApi } from './operator.js';

const LIVE = { refetchInterval: 5_000 };

export function Queues(): ReactNode {
  const api = useAdminApi();
  return (
    <>
      <Section title="Job queues" about="The work of making, merging and removing snapshots.">
        <LoadedTable
          label="Job queues"
          query={useList(['admin', 'jobs'], () => api.GET('/v1/admin/job-queues'), LIVE)}
          keyOf={({ job }) => job}
          empty="There are no queues."
          columns={{
            Job: ({ job }) => job,
            Waiting: ({ waiting }) => waiting,
            Running: ({ running }) => running,
            'Failed before': ({ retrying }) =>
              retrying > 0 ? <Badge tone="error">{retrying}</Badge> : 0,
          }}
        />
      </Section>
      <Section
        title="Consumer lag"
        about="Events on their way. Without Kafka, they wait only in their outbox."
      >
        <LoadedTable
          label="Consumer lag"
          query={useList(['admin', 'backlogs'], () => api.GET('/v1/admin/backlogs'), LIVE)}
          keyOf={({ service }) => service}
          empty="There are no services."
          columns={{
            Service: ({ service }) => service,
            'Yet to read': ({ unread }) => unread,
            'Yet to publish': ({ unpublished }) => unpublished,
          }}
        />
      </Section>
    </>
  );
}
