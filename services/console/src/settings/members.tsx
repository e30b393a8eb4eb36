import { bodyOf, type Shapes } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import { api, byId } from '../api/client.js';
import { useCan, useList, useMe } from '../api/queries.js';
import type { Filled } from '../ui/filled.js';
import { FormDialog, Secret } from '../ui/form-dialog.js';
import { Input, Options, Select } from '../ui/form.js';
import { Section } from '../ui/page.js';
import { RemoveButton } from '../ui/remove-button.js';
import { Badge } from '../ui/states.js';
import { LoadedTable } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { ABOUT_ROLES, ROLES } from './roles.js';

export function useMembers(): ReturnType<typeof useList<Shapes['Member']>> {
  return useList(['members'], () => api.GET('/v1/members'));
}

async function invite(filled: Filled): Promise<Secret> {
  const body = {
    name: filled.text('name'),
    email: filled.optional('email'),
    role: filled.choice('role', ROLES),
  };
  const { url } = await bodyOf(api.POST('/v1/invitations', { body }));
  return new Secret(url, 'Pass this link on yourself. It works once, within seven days.');
}

function RoleField({ role }: Pick<Shapes['Member'], 'role'>): ReactNode {
  return (
    <Select label="Role" name="role" defaultValue={role} hint={ABOUT_ROLES}>
      <Options of={ROLES} />
    </Select>
  );
}

export function Members(): ReactNode {
  const [myId, isOwner] = [useMe().data?.member.id, useCan('owner')];
  const inviting = isOwner && (
    <FormDialog label="Invite" title="Invite someone" submit="Make a link" onSubmit={invite}>
      <Input label="Name" name="name" required />
      <Input
        label="E-mail"
        name="email"
        type="email"
        placeholder="Optional"
        hint="With single sign-on, only this address can join. No mail is sent."
      />
      <RoleField role="member" />
    </FormDialog>
  );
  return (
    <>
      <Section title="Members" about={ABOUT_ROLES} actions={inviting}>
        <LoadedTable
          label="Members"
          query={useMembers()}
          keyOf={({ id }) => id}
          empty="There are no members."
          columns={{
            Name: ({ id, name, email }) => (
              <>
                {name} {id === myId && <Badge>You</Badge>}
                {email && <small>{email}</small>}
              </>
            ),
            Role: ({ role }) => ROLES[role],
            Joined: ({ joinedAt }) => <Time at={joinedAt} />,
            '': ({ id, name, role }) =>
              isOwner && (
                <>
                  <FormDialog
                    quiet
                    label="Change role"
                    title={`The role of ${name}`}
                    submit="Save"
                    onSubmit={(filled) =>
                      api.PATCH('/v1/members/{id}', {
                        ...byId(id),
                        body: { role: filled.choice('role', ROLES) ?? role },
                      })
                    }
                  >
                    <RoleField role={role} />
                  </FormDialog>
                  <RemoveButton
                    what={name}
                    consequence="Their keys and credentials end at once. Their Sessions stay with the team."
                    remove={() => api.DELETE('/v1/members/{id}', byId(id))}
                  />
                </>
              ),
          }}
        />
      </Section>
      {isOwner && <Invitations />}
    </>
  );
}

function Invitations(): ReactNode {
  return (
    <Section title="Open invitations">
      <LoadedTable
        label="Open invitations"
        query={useList(['invitations'], () => api.GET('/v1/invitations'))}
        keyOf={({ id }) => id}
        empty="None is open."
        columns={{
          Name: ({ name, email }) => (
            <>
              {name}
              {email && <small>{email}</small>}
            </>
          ),
          Role: ({ role }) => ROLES[role],
          Expires: ({ expiresAt }) => <Time at={expiresAt} />,
          '': ({ id, name }) => (
            <RemoveButton
              verb="Withdraw"
              what={`the invitation of ${name}`}
              consequence="Its link stops working."
              remove={() => api.DELETE('/v1/invitations/{id}', byId(id))}
            />
          ),
        }}
      />
    </Section>
  );
}
