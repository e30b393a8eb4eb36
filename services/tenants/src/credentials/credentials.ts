import { create } from '@bufbuild/protobuf';
import { BUILT_IN_AGENTS, builtInAgent, needsCredential } from '@sessionboxer/agents';
import {
  allowedHostsOf,
  allowsHost,
  type Credential,
  type CredentialRef,
  CredentialRemovedSchema,
  CredentialSetSchema,
  GITHUB_CREDENTIAL,
  present,
  Refusal,
} from '@sessionboxer/contracts';
import { targetOf } from '@sessionboxer/service-kit';
import type { TenantCommand } from '../tenant.js';

const NAMES = BUILT_IN_AGENTS.filter(needsCredential).map((agent) => agent.name);
const ALL_NAMES = [...NAMES, GITHUB_CREDENTIAL];
const MIN_OWN_TOKEN_LENGTH = 20;

/** The credential as it is stored. A token is often pasted with a line end. */
export function checkedCredential(credential: Credential): Credential {
  if (!ALL_NAMES.includes(credential.name)) {
    throw Refusal.invalidField('name', `a credential is for one of: ${ALL_NAMES.join(', ')}.`);
  }
  const token = credential.token.trim();
  if (!/^[!-~]+$/.test(token)) {
    throw Refusal.invalidField(
      'token',
      'give the token alone, without spaces or special characters.',
    );
  }
  const { baseUrl } = credential;
  if (baseUrl !== undefined && builtInAgent(credential.name)?.tokenVariable) {
    throw Refusal.invalidField('baseUrl', 'leave it out: this agent calls its vendor directly.');
  }
  return {
    ...credential,
    token,
    baseUrl: baseUrl === undefined ? undefined : checkedBaseUrl(baseUrl),
  };
}

function checkedBaseUrl(text: string): string {
  const url = URL.parse(text.trim());
  if (
    !url ||
    !/^https?:$/.test(url.protocol) ||
    url.username ||
    url.password ||
    url.search ||
    url.hash
  ) {
    throw Refusal.invalidField(
      'baseUrl',
      'give an http or https URL without a user or query, such as https://gateway.example.com/anthropic.',
    );
  }
  return `${url.origin}${url.pathname.replace(/\/+$/, '')}`;
}

/** What a credential is stored and recorded under. */
export function slotOf({ name, userId }: Pick<CredentialRef, 'name' | 'userId'>): string {
  return userId === undefined ? name : `${userId}/${name}`;
}

/** The tenant's credentials, and one member's, among those slots. */
export function setFor(
  slots: readonly string[],
  userId?: string,
): Pick<CredentialRef, 'name' | 'userId'>[] {
  const owners = userId === undefined ? [undefined] : [undefined, userId];
  return owners
    .flatMap((owner) => ALL_NAMES.map((name) => ({ name, userId: owner })))
    .filter((it) => slots.includes(slotOf(it)));
}

/** A member's must not do what only an owner may: name a new host, or have a common word masked. */
export function checkOwn({ userId, token, baseUrl }: Credential): TenantCommand {
  return ({ settings }) => {
    if (userId === undefined) return [];
    if (token.length < MIN_OWN_TOKEN_LENGTH || !/\d/.test(token))
      throw Refusal.invalidField('token', 'give the whole token, as its provider has issued it.');
    const hosts = allowedHostsOf(present(settings, 'tenant'));
    if (baseUrl !== undefined && !allowsHost(hosts, targetOf(new URL(baseUrl))))
      throw Refusal.invalidField('baseUrl', 'ask an owner to add its host to allowedHosts.');
    return [];
  };
}

export function setCredential(name: string): TenantCommand {
  return () => [create(CredentialSetSchema, { name })];
}

export function removeCredential(name: string): TenantCommand {
  return ({ credentials }) => {
    if (!credentials.includes(name)) throw noSuchCredential(name);
    return [create(CredentialRemovedSchema, { name })];
  };
}

export function noSuchCredential(slot: string): Refusal {
  const name = slot.slice(slot.indexOf('/') + 1);
  const route = `/v1/${name === slot ? '' : 'me/'}credentials/${name}`;
  const message = `No credential is set for "${name}". Set one with PUT ${route}.`;
  return new Refusal('not_found', 'credential_not_found', message);
}
