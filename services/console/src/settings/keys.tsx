import { bodyOf } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { api, byId } from '../api/client.js';
import { useList, useMe } from '../api/queries.js';
import type { Filled } from '../ui/filled.js';
import { FormDialog, Secret } from '../ui/form-dialog.js';
import { Input, Options, Select } from '../ui/form.js';
import { Section } from '../ui/page.js';
import { RemoveButton } from '../ui/remove-button.js';
import { Badge } from '../ui/states.js';
import { LoadedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { useMembers } from './members.js';
import { ROLES } from './roles.js';

const DAY_MS = 86_400_000;

async function createKey(filled: Filled): Promise<Secret> {
  const days = filled.number('days');
  const expiresAt =
    days === undefined ? undefined : new Date(Date.now() + days * DAY_MS).toISOString();
  const body = { name: filled.text('name'), role: filled.choice('role', ROLES), expiresAt };
  return new Secret((await bodyOf(api.POST('/v1/keys', { body }))).apiKey, 'This key acts as you.');
}

async function createLink(): Promise<Secret> {
  const { url } = await bodyOf(api.POST('/v1/sign-in-links'));
  return new Secret(url, 'This link signs one browser in as you, within an hour.');
}

export function Keys(): ReactNode {
  const [members, role] = [useMembers().data, useMe().data?.role];
  const actions = (
    <div className="row wrap">
      <FormDialog
        quiet
        label="Sign in another browser"
        description="Such as your phone’s, to answer approvals from there."
        submit="Make a link"
        onSubmit={createLink}
      >
        {null}
      </FormDialog>
      <FormDialog label="New key" submit="Create" onSubmit={createKey}>
        <Input label="Name" name="name" required placeholder="CI" />
        <div className="columns">
          <Select label="Role" name="role" defaultValue={role}>
            <Options of={ROLES} />
          </Select>
          <Input
            label="Expires after, in days"
            name="days"
            type="number"
            min={1}
            max={36_500}
            placeholder="Never"
          />
        </div>
      </FormDialog>
    </div>
  );
  return (
    <Section
      title="API keys and browsers"
      about="A key is for the command line, the SDK and agents outside a Sandbox."
      actions={actions}
    >
      <LoadedTable
        label="API keys and browsers"
        query={useList(['keys'], () => api.GET('/v1/keys'))}
        keyOf={({ id }) => id}
        empty="There are no keys."
        columns={{
          Name: ({ name, kind }) => (
            <>
              {name} <Badge>{kind === 'api' ? 'API key' : kind}</Badge>
            </>
          ),
          Member: ({ userId }) => members?.find(({ id }) => id === userId)?.name,
          Role: (key) => ROLES[key.role],
          'Last used': ({ lastUsedAt }) => <Time at={lastUsedAt} />,
          Expires: ({ expiresAt }) => <Time at={expiresAt} otherwise="Never" />,
          '': ({ id, name }) => (
            <RemoveButton
              verb="Revoke"
              what={`“${name}”`}
              consequence="Whatever uses it is cut off at once."
              remove={() => api.DELETE('/v1/keys/{id}', byId(id))}
            />
          ),
        }}
      />
    </Section>
  );
}
