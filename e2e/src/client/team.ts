import { bodyOf, type Shapes } from '@sessionboxer/sdk';
import { Api } from './api.js';

export type Role = Shapes['Member']['role'];

export async function invite(
  owner: Api,
  body: Shapes['NewInvitation'],
): Promise<Shapes['IssuedInvitation'] & { token: string }> {
  const invitation = await bodyOf(owner.typed.POST('/v1/invitations', { body }));
  return { ...invitation, token: new URL(invitation.url).searchParams.get('token') ?? '' };
}

/** A new member, with their first key. */
export async function newMember(
  owner: Api,
  role: Role,
): Promise<{ api: Api; userId: string; keyId: string }> {
  const { token } = await invite(owner, { name: `A ${role}`, role });
  const { apiKey, userId, id } = await bodyOf(
    new Api(owner.url).typed.POST('/v1/join', { body: { token } }),
  );
  return { api: new Api(owner.url, apiKey), userId, keyId: id };
}

export async function meOf(api: Api): Promise<Shapes['Me']> {
  return bodyOf(api.typed.GET('/v1/me'));
}

/** The operator's path of the key's tenant. */
export async function adminPathOf(api: Api): Promise<string> {
  return `/v1/admin/tenants/${(await meOf(api)).tenant.id}`;
}
