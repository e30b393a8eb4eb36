import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import pg from 'pg';
import type { Logger } from 'pino';
import { z } from 'zod';
import { Loop } from '../background/loop.js';
import { type Listener, Listeners } from './listeners.js';
import { decodeNotice, encodeNotice } from './notices.js';

const CHECK_INTERVAL_MS = 2_000;
const TIMEOUT_MS = 10_000;
/** PostgreSQL takes one `NOTIFY` at a time, and wakes every listener of the database for each. */
const NOTICE_GAP_MS = 5;

const peerRows = z.array(z.object({ id: z.string() }));

/**
 * Hears which names (streams, mostly) any replica of the service has touched: this one's at once,
 * and those of its peers by `NOTIFY`. Its connection also holds an advisory lock on `processId`, by
 * which others see that this process has died, perhaps between a commit and telling them of it.
 */
export class Notifications {
  readonly processId = randomBytes(8).readBigInt64BE().toString();
  private readonly listeners = new Listeners();
  private readonly peers = new Set<string>();
  private readonly keepConnected: Loop;
  private readonly keepTelling: Loop;
  private untold = new Set<string>();
  private owesGreeting = false;
  private client?: pg.Client;

  constructor(
    private readonly url: string,
    private readonly schema: string,
    logger: Logger,
  ) {
    this.keepConnected = new Loop('listen', CHECK_INTERVAL_MS, logger, () => this.check());
    this.keepTelling = new Loop('notify', CHECK_INTERVAL_MS, logger, async () => {
      if (this.untold.size === 0 && !this.owesGreeting) return;
      await this.tell();
      await delay(NOTICE_GAP_MS);
    });
  }

  get isListening(): boolean {
    return this.client !== undefined;
  }

  async start(): Promise<void> {
    await this.connect();
    this.keepConnected.start();
    this.keepTelling.start();
  }

  /** With a tenant's id for the name, it hears all of that tenant's names. */
  on(name: string, listener: Listener): Disposable {
    return this.listeners.add(name, listener);
  }

  onAny(listener: Listener): Disposable {
    return this.listeners.addForAll(listener);
  }

  /** For what a transaction has touched, once it has ended. */
  announce(touched: readonly string[]): void {
    for (const touch of touched) {
      this.untold.add(touch);
      this.listeners.wake(touch);
    }
    // Alone, it is in no hurry: a newcomer greets it, and is then told all.
    if (this.peers.size > 0) this.keepTelling.wake();
  }

  async stop(): Promise<void> {
    await Promise.all([this.keepConnected.stop(), this.keepTelling.stop()]);
    // If that fails, its peers take it for dead, which comes to the same.
    await this.tell({ isLast: true }).catch(() => undefined);
    await this.client?.end();
  }

  private async tell({ isLast } = { isLast: false }): Promise<void> {
    if (!this.client) return;
    const touched = [...this.untold];
    [this.untold, this.owesGreeting] = [new Set(), false];
    try {
      await this.client.query('SELECT pg_notify($1, it) FROM unnest($2::text[]) it', [
        this.schema,
        encodeNotice({ from: this.processId, touched, isLast }),
      ]);
    } catch (error) {
      [this.untold, this.owesGreeting] = [this.untold.union(new Set(touched)), true];
      throw error;
    }
  }

  private hear(payload: string): void {
    const notice = decodeNotice(payload);
    if (!notice || notice.from === this.processId) return;
    if (notice.isLast) this.peers.delete(notice.from);
    else if (!this.peers.has(notice.from)) {
      this.peers.add(notice.from);
      this.greet();
    }
    for (const touch of notice.touched) this.listeners.wake(touch);
  }

  private greet(): void {
    this.owesGreeting = true;
    this.keepTelling.wake();
  }

  private async check(): Promise<void> {
    const vanished = await this.vanishedPeers().catch(() => undefined);
    if (vanished) {
      // One that has taken its leave meanwhile is no longer among them.
      if (vanished.filter((id) => this.peers.delete(id)).length > 0) this.listeners.wakeAll();
      return;
    }
    await this.client?.end();
    this.client = undefined;
    await this.connect();
    this.listeners.wakeAll();
  }

  private async vanishedPeers(): Promise<string[] | undefined> {
    const answer = await this.client?.query(
      'SELECT id FROM unnest($1::bigint[]) id WHERE pg_try_advisory_xact_lock_shared(id)',
      [[...this.peers]],
    );
    return answer && peerRows.parse(answer.rows).map(({ id }) => id);
  }

  private async connect(): Promise<void> {
    const client = new pg.Client({
      connectionString: this.url,
      connectionTimeoutMillis: TIMEOUT_MS,
      query_timeout: TIMEOUT_MS,
      pipeline: true,
    });
    client.on('error', () => this.keepConnected.wake());
    client.on('notification', ({ payload = '' }) => this.hear(payload));
    try {
      await client.connect();
      await client.query(`SELECT pg_advisory_lock(${this.processId}); LISTEN ${this.schema}`);
    } catch (error) {
      await client.end();
      throw error;
    }
    this.client = client;
    this.greet();
  }
}
