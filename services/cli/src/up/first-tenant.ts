import { bodyOf, Refused, Sessionboxer } from '@sessionboxer/sdk';
import { readClientFile, writeClientFile } from '../client/client-file.js';
import type { Installation } from './settings.js';

const UNAUTHORIZED = 401;

/** Writes client.json, and says how to sign in. A first tenant that has shut it out is no failure. */
export async function ensureFirstTenant(
  home: string,
  { url, adminKey }: Pick<Installation, 'url' | 'adminKey'>,
): Promise<string> {
  let apiKey = readClientFile(home)?.apiKey ?? '';
  try {
    let link = apiKey && (await linkFor(url, apiKey).catch(unlessUnknown));
    if (!link) {
      apiKey = await issueKey(url, adminKey);
      link = await linkFor(url, apiKey);
    }
    return `Open the console with this link, which works once and for an hour: ${link}`;
  } catch (error) {
    if (!(error instanceof Refused) || error.status >= 500) throw error;
    return `The first tenant's key does not work. ${error.message}`;
  } finally {
    writeClientFile(home, { url, apiKey, adminKey });
  }
}

async function linkFor(url: string, apiKey: string): Promise<string> {
  return (await bodyOf(new Sessionboxer({ url, apiKey }).api.POST('/v1/sign-in-links'))).url;
}

function unlessUnknown(error: unknown): undefined {
  if (!(error instanceof Refused && error.status === UNAUTHORIZED)) throw error;
}

// The fixed idempotency key leads to the same tenant, also after client.json was lost.
async function issueKey(url: string, adminKey: string): Promise<string> {
  const { api } = new Sessionboxer({ url, apiKey: adminKey });
  const params = { header: { 'Idempotency-Key': 'first-tenant' } };
  return (await bodyOf(api.POST('/v1/admin/tenants', { params, body: { name: 'Default' } })))
    .apiKey;
}
