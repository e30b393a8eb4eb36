// Ways to put an agent in the state that a scenario needs.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Session } from '../client/session.js';
import type { Message } from '../client/shapes.js';
import { runInBox } from '../harness/docker.js';
import type { ModelAccount } from '../stand-ins/model-server.js';
import { model, tenant } from './fixtures.js';

/** A point in a `shell` turn that it does not pass until the test lets it. */
export class Gate {
  private readonly file = `/tmp/gate-${randomUUID()}`;
  readonly line = `$ until [ -e ${this.file} ]; do sleep 0.05; done`;

  constructor(private readonly session: Session) {}

  async open(): Promise<void> {
    await runInBox(this.session, `touch ${this.file}`);
  }
}

export interface HeldTurn {
  readonly message: Message;
  /** Lets the turn go on, and waits for its end. */
  finish(): Promise<Message>;
}

/** Starts a `shell` turn that says `before`, waits, and then says `after`. */
export async function holdTurn(session: Session): Promise<HeldTurn> {
  const gate = new Gate(session);
  const message = await session.send(['$ echo before', gate.line, '$ echo after'].join('\n'));
  await session.hasSaid(message, 'before');
  return { message, finish: () => gate.open().then(() => session.settled(message)) };
}

export async function registerOddAgent(env: Record<string, string> = {}): Promise<string> {
  const script = await readFile(new URL('../stand-ins/odd-agent.mjs', import.meta.url), 'utf8');
  const args = ['--input-type=module', '--eval', script];
  await tenant.api.call('PUT', '/v1/agents/odd', { command: 'node', args, env });
  return 'odd';
}

export async function startOddAgent(request: object = {}): Promise<Session> {
  return tenant.start({ agent: await registerOddAgent(), ...request });
}

/** Gives the tenant a made-up token for Claude Code, good only at the stand-in model. */
export async function connectClaude(kind?: 'api' | 'oat'): Promise<ModelAccount> {
  const account = model.openAccount(kind);
  await tenant.setCredential('claude-code', account);
  return account;
}

/** The same for Codex. Its shell tool is `exec_command`, with `cmd`. */
export async function connectCodex(kind?: 'api' | 'plan'): Promise<ModelAccount> {
  const account = model.openCodexAccount(kind);
  await tenant.setCredential('codex', account);
  return account;
}
