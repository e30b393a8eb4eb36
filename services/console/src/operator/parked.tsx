import { bodyOf } from '@sessionboxer/sdk';
import { CircleCheck, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../api/queries.js';
import { useAction } from '../api/use-action.js';
import { Button } from '../ui/button.js';
import { counted } from '../ui/format.js';
import { Section } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { LoadedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { toast } from '../ui/toasts.js';
import { useAdminApi } from './operator.js';

export function Parked(): ReactNode {
  const api = useAdminApi();
  const parked = useList(['admin', 'parked'], () => api.GET('/v1/admin/parked-events'), {
    refetchInterval: 10_000,
  });
  const retrying = useAction(async () => {
    const { items } = await bodyOf(api.POST('/v1/admin/parked-events/retry'));
    if (items.length === 0) toast('Every event went through');
    else
      toast(`Still parked: ${counted(items.length, 'event')}. Mend the cause, and retry.`, 'error');
  });
  const retry = (
    <Button
      icon={RotateCw}
      disabled={!parked.data?.length || retrying.isRunning}
      onClick={() => retrying.run()}
    >
      Retry all
    </Button>
  );
  return (
    <Section
      title="Parked events"
      about="An event that keeps failing holds up only its own Session, and is retried ever more slowly."
      actions={retry}
    >
      <LoadedTable
        label="Parked events"
        query={parked}
        keyOf={({ service, id }) => `${service} ${id}`}
        empty={<Empty icon={CircleCheck} title="No event is parked" />}
        columns={{
          Event: ({ type, stream }) => (
            <>
              {type}
              <small className="mono">{stream}</small>
            </>
          ),
          Service: ({ service }) => service,
          Error: ({ error }) => error ?? <span className="muted">Waits behind another</span>,
          Attempts: ({ attempts }) => attempts,
          Parked: ({ parkedAt }) => <Time at={parkedAt} />,
        }}
      />
    </Section>
  );
}
