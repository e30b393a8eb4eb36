import { z } from 'zod';
import { ApiClient, Refused } from '../client/api-client.js';
import { readClientFile, writeClientFile } from '../client/client-file.js';
import type { Installation } from './settings.js';

const UNAUTHORIZED = 401;

/** Leaves a working key in client.json. */
export async function ensureFirstTenant(
  home: string,
  { url, adminKey }: Pick<Installation, 'url' | 'adminKey'>,
): Promise<void> {
  const kept = readClientFile(home)?.apiKey;
  const works = kept !== undefined && (await isAccepted(url, kept));
  writeClientFile(home, { url, apiKey: works ? kept : await issueKey(url, adminKey), adminKey });
}

async function isAccepted(url: string, apiKey: string): Promise<boolean> {
  try {
    await new ApiClient(url, apiKey).call('GET /v1/settings', z.unknown());
    return true;
  } catch (error) {
    if (error instanceof Refused && error.status === UNAUTHORIZED) return false;
    throw error;
  }
}

// The fixed idempotency key leads to the same tenant, also after client.json was lost.
async function issueKey(url: string, adminKey: string): Promise<string> {
  const { apiKey } = await new ApiClient(url, adminKey).call(
    'POST /v1/admin/tenants',
    z.object({ apiKey: z.string() }),
    { body: { name: 'Default' }, idempotencyKey: 'first-tenant' },
  );
  return apiKey;
}
