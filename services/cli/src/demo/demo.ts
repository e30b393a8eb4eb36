import { randomBytes } from 'node:crypto';
import { homeDirectory, waitFor } from '@sessionboxer/provision';
import { z } from 'zod';
import { ApiClient } from '../client/api-client.js';
import { clientFilePath, readClientFile } from '../client/client-file.js';
import { CommandError } from '../report.js';

const WAIT_SECONDS = 120;

const error = z.unknown().optional();
const session = z.object({ id: z.string(), status: z.string(), error });
const message = z.object({ state: z.string(), reply: z.string().nullish(), error });
const snapshots = z.object({
  items: z.array(
    z.object({
      id: z.string(),
      ordinal: z.number(),
      reason: z.string(),
      state: z.string(),
      sizeBytes: z.number().nullish(),
      error,
    }),
  ),
});

type Session = z.output<typeof session>;
type Snapshot = z.output<typeof snapshots>['items'][number];

/** The main job through the public API, with the agent that needs no model. */
export async function demo(env: NodeJS.ProcessEnv): Promise<void> {
  const api = connect(homeDirectory(env));
  const note = `hello from turn one ${randomBytes(3).toString('hex')}`;
  const write = `$ echo "${note}" > note.txt && ls`;

  console.log('1. Create a session with the shell agent and automatic snapshots.');
  const origin = await create(api, 'POST /v1/sessions', {
    agent: 'shell',
    title: 'Demo',
    autoSnapshot: true,
  });

  console.log('2. A turn writes a file in its box.');
  check((await say(api, origin, write)).includes('note.txt'), 'The file is in the box.');

  console.log('3. A snapshot follows the turn.');
  const { id: snapshotId, ordinal, sizeBytes } = await automaticSnapshot(api, origin);
  console.log(`   Snapshot #${ordinal} is ready (${sizeBytes ?? 0} bytes).`);

  console.log('4. Fork that snapshot into a new box.');
  const fork = await create(api, `POST /v1/sessions/${origin.id}/forks`, {
    snapshotId,
    title: 'Demo fork',
    conversation: 'continue',
  });
  check((await say(api, fork, '$ cat note.txt')).includes(note), 'The fork has the file.');
  // The agent also recalls its briefing, which is long.
  const recalled = await say(api, fork, 'recall', (line) => line.startsWith('$ '));
  check(recalled.includes(write), 'The fork recalls the first turn.');

  console.log('\nThe demo passed. Both sessions are kept: GET /v1/sessions lists them.');
}

function connect(home: string): ApiClient {
  const client = readClientFile(home);
  if (client) return new ApiClient(client.url, client.apiKey);
  throw new CommandError(
    `Sessionboxer is not running: there is no usable ${clientFilePath(home)}. ` +
      'Run `npm start` in another terminal, with the same SESSIONBOXER_HOME.',
  );
}

async function create(api: ApiClient, route: `POST /${string}`, body: object): Promise<Session> {
  const made = await api.call(route, session, { body, waitSeconds: WAIT_SECONDS });
  if (made.status !== 'idle') throw unexpected('session', made.status, made.error);
  console.log(`   Session ${made.id} is ready.`);
  return made;
}

async function say(
  api: ApiClient,
  { id }: Session,
  text: string,
  isShown: (line: string) => boolean = () => true,
): Promise<string> {
  console.log(`   > ${text}`);
  const { state, reply, error } = await api.call(`POST /v1/sessions/${id}/messages`, message, {
    body: { text },
    waitSeconds: WAIT_SECONDS,
  });
  if (state !== 'done') throw unexpected('message', state, error);
  for (const line of (reply ?? '').trim().split('\n').filter(isShown)) console.log(`   < ${line}`);
  return reply ?? '';
}

async function automaticSnapshot(api: ApiClient, { id }: Session): Promise<Snapshot> {
  const wait = { what: 'the automatic snapshot', timeoutMs: WAIT_SECONDS * 1000 };
  const settled = await waitFor(wait, async () => {
    const { items } = await api.call(`GET /v1/sessions/${id}/snapshots`, snapshots);
    const found = items.find(({ reason }) => reason === 'turn');
    if (found && found.state !== 'pending') return found;
    throw new Error(found ? 'it is still pending.' : 'none was started.');
  });
  if (settled.state !== 'ready') throw unexpected('snapshot', settled.state, settled.error);
  return settled;
}

function check(holds: boolean, claim: string): void {
  if (!holds) throw new CommandError(`The demo failed. This should be true, and is not: ${claim}`);
  console.log(`   ${claim}`);
}

function unexpected(thing: string, state: string, cause: unknown): CommandError {
  const reason = cause ? ` ${JSON.stringify(cause)}` : '';
  return new CommandError(`The demo failed: the ${thing} is '${state}'.${reason}`);
}
