import { CalendarClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../api/client.js';
import { useCan, useList } from '../api/queries.js';
import { SessionLink } from '../sessions/author.js';
import { FormDialog } from '../ui/form-dialog.js';
import { Page } from '../ui/page.js';
import { Badge, Empty } from '../ui/states.js';
import { LoadedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { inWords, ScheduleFields, scheduleIn } from './schedule-fields.js';

export function Schedules(): ReactNode {
  const create = useCan('member') && (
    <FormDialog
      label="New task"
      submit="Create"
      onSubmit={(filled) =>
        api.POST('/v1/schedules', { params: { header: filled.once }, body: scheduleIn(filled) })
      }
    >
      <ScheduleFields />
    </FormDialog>
  );
  return (
    <Page title="Scheduled tasks" actions={create}>
      <LoadedTable
        label="Scheduled tasks"
        query={useList(['schedule'], (query) => api.GET('/v1/schedules', { params: { query } }))}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={CalendarClock} title="No scheduled tasks">
            <p>A task prompts a Session, or starts one, at set times.</p>
          </Empty>
        }
        columns={{
          Name: ({ id, name }) => <Link to={`/schedules/${id}`}>{name}</Link>,
          When: ({ cron, timezone }) => `${inWords(cron) ?? cron} (${timezone})`,
          'Each run': ({ action }) =>
            action.type === 'prompt' ? (
              <>
                Prompts <SessionLink id={action.sessionId} />
              </>
            ) : (
              `Starts ${action.agent}`
            ),
          Next: ({ paused, suspended, nextRunAt }) =>
            suspended ? (
              <Badge tone="error">Suspended</Badge>
            ) : paused ? (
              <Badge>Paused</Badge>
            ) : (
              <Time at={nextRunAt} />
            ),
        }}
      />
    </Page>
  );
}
