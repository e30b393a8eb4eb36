import { bodyOf, type Shapes } from '@sessionboxer/sdk';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { byId } from '../api/client.js';
import { useList } from '../api/queries.js';
import { useAction } from '../api/use-action.js';
import { Button } from '../ui/button.js';
import type { Filled } from '../ui/filled.js';
import { FormDialog, Secret } from '../ui/form-dialog.js';
import { Input } from '../ui/form.js';
import { counted } from '../ui/format.js';
import { Section } from '../ui/page.js';
import { RemoveButton } from '../ui/remove-button.js';
import { Badge, Loaded } from '../ui/states.js';
import { LoadedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { QuotaFigures } from '../usage/quota-figures.js';
import { useAdminApi } from './operator.js';

type Tenant = Shapes['Tenant'];

const GB = 1e9;
const QUOTAS = [
  ['runningBoxes', 'Running Sandboxes', 1],
  ['cpus', 'CPUs', 1],
  ['memoryBytes', 'Memory, in GB', GB],
  ['diskBytes', 'Disk, in GB', GB],
  ['boxDiskBytes', 'Disk of one Sandbox, in GB', GB],
  ['requestsPerMinute', 'Requests a minute', 1],
] as const;

function quotasIn(filled: Filled): Shapes['NewQuotas'] {
  const quotas: Shapes['NewQuotas'] = {};
  for (const [name, , unit] of QUOTAS) {
    const value = filled.number(name);
    quotas[name] = value === undefined || unit === 1 ? value : Math.round(value * unit);
  }
  return quotas;
}

export function Tenants(): ReactNode {
  const api = useAdminApi();
  const create = async (filled: Filled): Promise<Secret> => {
    const { apiKey } = await bodyOf(
      api.POST('/v1/admin/tenants', { body: { name: filled.text('name') } }),
    );
    return new Secret(apiKey, 'Its first owner signs in with this key.');
  };
  const add = (
    <FormDialog label="New tenant" submit="Create" onSubmit={create}>
      <Input label="Name" name="name" required />
    </FormDialog>
  );
  return (
    <Section title="Tenants" about="Each is a team that sees nothing of the others." actions={add}>
      <LoadedTable
        label="Tenants"
        query={useList(['admin', 'tenants'], (query) =>
          api.GET('/v1/admin/tenants', { params: { query } }),
        )}
        keyOf={({ id }) => id}
        empty="There are no tenants."
        columns={{
          Name: ({ name, id }) => (
            <>
              {name}
              <small className="mono">{id}</small>
            </>
          ),
          State: ({ suspended }) => (
            <Badge tone={suspended ? 'error' : 'good'}>{suspended ? 'Suspended' : 'Active'}</Badge>
          ),
          Limits: ({ quotas }) =>
            counted(Object.values(quotas).filter((it) => it !== null).length, 'quota'),
          Created: ({ createdAt }) => <Time at={createdAt} />,
          '': (tenant) => <Actions {...tenant} />,
        }}
      />
    </Section>
  );
}

function Actions({ id, name, suspended, quotas }: Tenant): ReactNode {
  const api = useAdminApi();
  const change = (body: Shapes['TenantChange']): Promise<unknown> =>
    api.PATCH('/v1/admin/tenants/{id}', { ...byId(id), body });
  const restoring = useAction(() => change({ suspended: false }));
  return (
    <>
      <FormDialog
        quiet
        label="Quotas"
        title={`Quotas of ${name}`}
        submit="Save"
        onSubmit={(filled) => change({ quotas: quotasIn(filled) })}
      >
        <InUse id={id} />
        <div className="columns">
          {QUOTAS.map(([quota, label, unit]) => {
            const limit = quotas[quota];
            return (
              <Input
                key={quota}
                label={label}
                name={quota}
                type="number"
                min={0}
                step="any"
                placeholder="No limit"
                defaultValue={limit === null ? '' : limit / unit}
              />
            );
          })}
        </div>
      </FormDialog>
      {suspended ? (
        <>
          <Button look="quiet" onClick={() => restoring.run()}>
            Restore
          </Button>
          <RemoveButton
            verb="Delete"
            what={name}
            consequence="Its Sessions, snapshots, secrets, members and audit log are erased for good."
            remove={() => api.DELETE('/v1/admin/tenants/{id}', byId(id))}
          />
        </>
      ) : (
        <RemoveButton
          verb="Suspend"
          what={name}
          consequence="Its keys are refused, and its Sandboxes are stopped."
          remove={() => change({ suspended: true })}
        />
      )}
    </>
  );
}

function InUse({ id }: { id: string }): ReactNode {
  const api = useAdminApi();
  const query = useQuery({
    queryKey: ['admin', 'quotas', id],
    queryFn: () => bodyOf(api.GET('/v1/admin/tenants/{id}/quotas', byId(id))),
  });
  return <Loaded query={query}>{(use) => <QuotaFigures {...use} />}</Loaded>;
}
