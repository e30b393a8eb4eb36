import { setTimeout as delay } from 'node:timers/promises';
import { create, type DescMessage, type MessageShape } from '@bufbuild/protobuf';
import {
  type Caller,
  CallerSchema,
  type Envelope,
  keyOf,
  messageOf,
  typeOf,
} from '@sessionboxer/contracts';
import type { Logger } from 'pino';
import { unpack } from '../aggregate.js';
import { Loop } from '../background/loop.js';
import type { EventStore } from '../event-store.js';
import { isDatabaseOutage } from '../postgres/errors.js';
import type { Transaction } from '../transaction.js';
import { parkedHeads, ParkedLine } from './parked-events.js';

const ATTEMPTS_BEFORE_PARKING = 3;
const RETRY_STEP_MS = 50;
const PARKED_INTERVAL_MS = 2_000;
const PRUNE_INTERVAL_MS = 3_600_000;
/** Longer than Kafka keeps an event, so that none is redelivered after its id is forgotten. */
const REMEMBER_DAYS = 14;

/** `key` is what the event's stream is about. Any effect outside `tx` must await `tx.confirmed`. */
export type Reaction<Event> = (tx: Transaction, key: string, event: Event) => unknown;

/** Gives each event its effect exactly once, however often it is delivered. */
export class Inbox {
  private readonly reactions = new Map<string, Reaction<Envelope>>();
  private readonly loops: Loop[];

  constructor(
    private readonly store: EventStore,
    private readonly logger: Logger,
  ) {
    this.loops = [
      new Loop('retry parked events', PARKED_INTERVAL_MS, logger, () => this.retryParked('due')),
      new Loop('prune the inbox', PRUNE_INTERVAL_MS, logger, () => this.prune()),
    ];
  }

  on<Schema extends DescMessage>(schema: Schema, react: Reaction<MessageShape<Schema>>): void {
    if (this.reactions.has(schema.typeName)) {
      throw new Error(`${schema.typeName} already has a reaction.`);
    }
    this.reactions.set(schema.typeName, (tx, key, envelope) =>
      react(tx, key, unpack([schema], envelope)),
    );
  }

  reactsTo(type: string): boolean {
    return this.reactions.has(type);
  }

  start(): void {
    for (const loop of this.loops) loop.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }

  /** Resolves once the event has had its effect or is parked. Otherwise, deliver it again. */
  async receive(envelope: Envelope): Promise<void> {
    if (!this.reactsTo(typeOf(envelope))) return;
    for (let attempt = 1; ; attempt++) {
      try {
        if ((await this.reactAtOnce(envelope)) === 'held up') await this.lineUp(envelope);
        return;
      } catch (error) {
        if (attempt === ATTEMPTS_BEFORE_PARKING) return this.park(envelope, error);
        await delay(attempt * RETRY_STEP_MS);
      }
    }
  }

  async retryParked(which: 'due' | 'all'): Promise<void> {
    for (const head of await this.store.acrossTenants((sql) => parkedHeads(sql, which))) {
      let next: Envelope | undefined = head;
      while (next) next = await this.retry(next);
    }
  }

  /** The usual case: no parked event is before it. A repeat is rolled back, and so is done too. */
  private async reactAtOnce(envelope: Envelope): Promise<'done' | 'held up'> {
    let outcome: 'done' | 'held up' = 'done';
    const isDue = async (tx: Transaction): Promise<boolean> => {
      const line = new ParkedLine(tx.sql, envelope);
      const [head, isNew] = await Promise.all([line.head(), tx.claim(envelope.id)]);
      if (isNew && head) outcome = 'held up';
      return isNew && !head;
    };
    const react = (tx: Transaction): Promise<void> => this.react(tx, envelope);
    await this.store.transactIf(callerBehind(envelope), isDue, react);
    return outcome;
  }

  private lineUp(envelope: Envelope): Promise<void> {
    return this.inLine(envelope, async (tx, line, head) => {
      if (head && !(await tx.isClaimed(envelope.id))) await line.join();
      else if (await tx.claim(envelope.id)) await this.react(tx, envelope);
    });
  }

  /** Answers with the event that is now first in the line, unless this one failed again. */
  private async retry(envelope: Envelope): Promise<Envelope | undefined> {
    try {
      return await this.inLine(envelope, async (tx, line, head) => {
        if (head?.id !== envelope.id) return undefined;
        if (await tx.claim(envelope.id)) await this.react(tx, envelope);
        await line.leave();
        return line.head();
      });
    } catch (error) {
      await this.park(envelope, error);
      return undefined;
    }
  }

  private async react(tx: Transaction, envelope: Envelope): Promise<void> {
    await this.reactions.get(typeOf(envelope))?.(tx, keyOf(envelope.stream), envelope);
  }

  private async park(envelope: Envelope, err: unknown): Promise<void> {
    // That is no fault of the event's.
    if (isDatabaseOutage(err)) throw err;
    await this.inLine(envelope, async (_tx, line) => {
      await line.join();
      await line.noteFailure(messageOf(err));
    });
    const { id, stream, correlationId } = envelope;
    this.logger.error(
      { err, id, stream, correlationId, type: typeOf(envelope) },
      'Parked an event',
    );
  }

  private inLine<T>(
    envelope: Envelope,
    work: (tx: Transaction, line: ParkedLine, head: Envelope | undefined) => Promise<T>,
  ): Promise<T> {
    return this.store.transact(callerBehind(envelope), async (tx) => {
      const line = new ParkedLine(tx.sql, envelope);
      return work(tx, line, await line.head());
    });
  }

  /** Days on which the service did not run do not count, so that a backup of any age remembers. */
  private async prune(): Promise<void> {
    await this.store.acrossTenants(async (sql) => {
      await sql.lock('last run');
      await sql.run(
        `UPDATE inbox SET received_at = received_at + (now() - at) FROM last_run
         WHERE at < now() - interval '1 day' AND received_at < at + interval '1 day'`,
      );
      await sql.run('UPDATE last_run SET at = now()');
      await sql.run(`DELETE FROM inbox WHERE received_at < now() - $1 * interval '1 day'`, [
        REMEMBER_DAYS,
      ]);
    });
  }
}

function callerBehind({ tenantId, actor, correlationId, id }: Envelope): Caller {
  return create(CallerSchema, { tenantId, actor, correlationId, requestId: id });
}
