import { readFile } from 'node:fs/promises';
import type { Session } from '../client/session.js';
import type { Tenant } from '../client/tenant.js';
import { runInBox } from '../harness/docker.js';
import type { Rig } from '../harness/rig.js';
import type { Report } from './report.js';

const ODD_AGENT = new URL('../../src/stand-ins/odd-agent.mjs', import.meta.url);
export const ROUNDS = 5;
/** For what takes about a second, where a median of five varies by a fifth from run to run. */
export const MANY_ROUNDS = 15;
export const STANDARD_FILES = 30_000;
export const [KB, MB] = [1_000, 1_000_000];
const FILE_BYTES = 6_667;

export interface Bench extends Rig {
  readonly tenant: Tenant;
  readonly report: Report;
}

export type Workload = (bench: Bench) => Promise<void>;

/** Random content, which no store can compress. */
export async function fill(session: Session, scale: number): Promise<void> {
  const script = `
import os
for n in range(${Math.round(STANDARD_FILES * scale)}):
    folder = f"/workspace/tree/{n // 5000}/{n // 50}"
    if n % 50 == 0: os.makedirs(folder)
    with open(f"{folder}/{n}", "wb") as file: file.write(os.urandom(${FILE_BYTES}))
os.sync()`;
  const complaint = await runInBox(session, `python3 -c '${script}'`);
  if (complaint) throw new Error(complaint);
}

export async function repeat<T>(round: () => Promise<T>, rounds = ROUNDS): Promise<T[]> {
  const results: T[] = [];
  while (results.length < rounds) results.push(await round());
  return results;
}

/** Each of that many entries is a tool call. */
export async function withTranscript(tenant: Tenant, entries: number): Promise<Session> {
  const args = ['--input-type=module', '--eval', await readFile(ODD_AGENT, 'utf8')];
  await tenant.api.call('PUT', '/v1/agents/odd', { command: 'node', args });
  const session = await tenant.start({ agent: 'odd' });
  await session.ask(`flood ${entries}`);
  return session;
}
