import type { Session } from '../client/session.js';
import type { Tenant } from '../client/tenant.js';
import { runInBox } from '../harness/docker.js';
import type { Stack } from '../harness/stack.js';
import type { FileServer } from '../stand-ins/file-server.js';
import type { ModelServer } from '../stand-ins/model-server.js';
import type { Report } from './report.js';

export const ROUNDS = 5;
export const STANDARD_FILES = 30_000;
export const [KB, MB] = [1_000, 1_000_000];
const FILE_BYTES = 6_667;

export interface Bench {
  readonly stack: Stack;
  readonly tenant: Tenant;
  readonly model: ModelServer;
  readonly web: FileServer;
  /** Of a server that sends back whatever it gets. */
  readonly echoAddress: string;
  readonly report: Report;
}

export type Workload = (bench: Bench) => Promise<void>;

/** Random content, which no store can compress. */
export async function fill(session: Session, scale: number): Promise<void> {
  const script = `
import os
for n in range(${STANDARD_FILES * scale}):
    folder = f"/workspace/tree/{n // 5000}/{n // 50}"
    if n % 50 == 0: os.makedirs(folder)
    with open(f"{folder}/{n}", "wb") as file: file.write(os.urandom(${FILE_BYTES}))
os.sync()`;
  const complaint = await runInBox(session, `python3 -c '${script}'`);
  if (complaint) throw new Error(complaint);
}

export async function repeat<T>(round: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < ROUNDS) results.push(await round());
  return results;
}
