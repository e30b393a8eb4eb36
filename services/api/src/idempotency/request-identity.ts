import { createHash } from 'node:crypto';
import { Refusal } from '@sessionboxer/contracts';
import { v5 as uuidV5 } from 'uuid';

export const MAX_KEY_LENGTH = 255;
/** No valid body is nested so deeply, and an invalid one must not overflow the stack. */
const MAX_DEPTH = 16;

export interface KeyScope {
  /** What is created takes the request's id, and installations may share a Docker engine. */
  readonly installation: string;
  readonly tenantId: string;
  /** An answer may hold a key, so it is replayed only to the same member in the same role. */
  readonly asker: string;
}

export function requestIdFor({ installation, tenantId, asker }: KeyScope, key: string): string {
  if (key.length === 0 || key.length > MAX_KEY_LENGTH) {
    const advice = `give 1 to ${MAX_KEY_LENGTH} characters, such as a UUID.`;
    throw Refusal.invalidField('Idempotency-Key', advice);
  }
  return uuidV5(`${installation}/${asker}/${key}`, tenantId);
}

/** The same for two requests that differ only in how their JSON is laid out. */
export function fingerprintOf(method: string, url: string, body: unknown): Buffer {
  const path = url.replace(/\?.*/, '').toLowerCase();
  return createHash('sha256')
    .update(`${method} ${path} ${canonical(body, MAX_DEPTH)}`)
    .digest();
}

function canonical(value: unknown, depthLeft: number): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (depthLeft === 0) return '…';
  if (Array.isArray(value))
    return `[${value.map((item) => canonical(item, depthLeft - 1)).join()}]`;
  const members = Object.entries(value).map(
    ([name, member]) => `${JSON.stringify(name)}:${canonical(member, depthLeft - 1)}`,
  );
  return `{${members.sort().join()}}`;
}
