import type { Transport } from '@connectrpc/connect';
import { createConnectTransport, Http2SessionManager } from '@connectrpc/connect-node';
import { z } from 'zod';
import { within } from '../within.js';
import { callUnary } from './call-unary.js';
import { CONNECTION_MEMORY_MB } from './rpc-server.js';
import { askStanding, type Standing, STANDING_MS } from './standing.js';

/** How long a call waits for one replica's word before it turns to the next. */
const PATIENCE_MS = 250;
/** Open calls to a frozen replica end after the two, which is when its leases run out. */
const PINGS = { pingIntervalMs: 5_000, pingTimeoutMs: 10_000 };
/** How long the others may need to take over what a replica held. */
const HANDOVER_MS = 10_000;

/** As `onBehalfOf` makes them. */
const plainHeaders = z.record(z.string(), z.string()).optional();

interface Question {
  readonly askedAtMs: number;
  readonly answer: Promise<Standing>;
}

/** One replica as a caller sees it: the connection to it, and what it last said of itself. */
export class Replica {
  readonly transport: Transport;
  private readonly sessions: Http2SessionManager;
  private standing?: Standing;
  private knownAtMs = -Infinity;
  private leftAtMs = -Infinity;
  private open?: Question;

  constructor(
    private readonly service: string,
    readonly url: string,
    token: string,
  ) {
    this.sessions = new Http2SessionManager(url, PINGS, { maxSessionMemory: CONNECTION_MEMORY_MB });
    const authorization = `Bearer ${token}`;
    const streams = createConnectTransport({
      httpVersion: '2',
      baseUrl: url,
      sessionManager: this.sessions,
      acceptCompression: [],
    });
    this.transport = {
      unary: (method, signal, timeoutMs, given, input) => {
        const headers = { ...plainHeaders.parse(given), authorization };
        return callUnary(this.sessions, method, input, { headers, signal, timeoutMs });
      },
      stream: (method, signal, timeoutMs, given, ...call) =>
        streams.stream(
          method,
          signal,
          timeoutMs,
          { ...plainHeaders.parse(given), authorization },
          ...call,
        ),
    };
  }

  get hasJustLeft(): boolean {
    return performance.now() - this.leftAtMs < HANDOVER_MS;
  }

  /** Asks ahead of time, so that steady calls never wait. One that is slow to say so is not ready. */
  async isReady(): Promise<boolean> {
    const ageMs = performance.now() - this.knownAtMs;
    if (ageMs < STANDING_MS / 2) return this.standing === 'ready';
    const { askedAtMs, answer } = this.ask();
    if (ageMs < STANDING_MS) return this.standing === 'ready';
    const leftMs = askedAtMs + PATIENCE_MS - performance.now();
    return leftMs > 0 && (await within(leftMs, answer).catch(() => undefined)) === 'ready';
  }

  /** Resolves once it answers, ready or not, and rejects if it is down. */
  async answering(): Promise<this> {
    if ((await this.ask().answer) === 'down') throw new Error(`${this.url} is down`);
    return this;
  }

  /** A call has failed, so its last word no longer holds. */
  doubt(): void {
    this.knownAtMs = -Infinity;
  }

  close(): void {
    this.sessions.abort();
  }

  private ask(): Question {
    if (this.open) return this.open;
    const askedAtMs = performance.now();
    const answer = askStanding(this.sessions, this.service).then((standing) => {
      if (standing !== 'ready' && standing !== this.standing) this.leftAtMs = performance.now();
      [this.standing, this.knownAtMs, this.open] = [standing, askedAtMs, undefined];
      return standing;
    });
    return (this.open = { askedAtMs, answer });
  }
}
