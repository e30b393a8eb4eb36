import { randomUUID } from 'node:crypto';
import { create, type DescMessage, type Message, type MessageShape } from '@bufbuild/protobuf';
import { anyPack, timestampFromDate } from '@bufbuild/protobuf/wkt';
import {
  type Actor,
  type Caller,
  callerOfStep,
  type Envelope,
  EnvelopeSchema,
  EVENT_REGISTRY,
  present,
  streamName,
} from '@sessionboxer/contracts';
import { Activity } from '@sessionboxer/telemetry';
import type { EntityManager } from 'typeorm';
import { type Aggregate, type Decide, fold, unpack } from './aggregate.js';
import { auditRows, type AuditRule, writeAudit } from './audit.js';
import {
  CHECKPOINT_EVERY,
  type CheckpointKey,
  type Folded,
  readCheckpoint,
  writeCheckpoint,
} from './checkpoints.js';
import type { Sql } from './postgres/sql.js';
import type { Projection } from './projection.js';
import { Stream } from './streams.js';

/** What a service does with the events that it appends. */
export interface Wiring {
  readonly projections: readonly Projection[];
  /** The names of the event types that other services get to see. */
  readonly published: ReadonlySet<string>;
  readonly audited: readonly AuditRule[];
}

export interface Outcome<State, Event> {
  readonly before: State;
  readonly events: readonly Event[];
  readonly state: State;
}

/** One caller's unit of work in one tenant: its events, read models and outbox rows commit as one. */
export class Transaction {
  /** Await it before any effect that a rollback would not undo: it rejects if `transactIf` gives up. */
  confirmed: Promise<unknown> = Promise.resolve();
  private readonly now = new Date();

  constructor(
    readonly sql: Sql,
    readonly caller: Caller,
    private readonly wiring: Wiring,
  ) {}

  get tenantId(): string {
    return this.caller.tenantId;
  }

  get manager(): EntityManager {
    return this.sql.manager;
  }

  /** The same transaction, for an actor who has only become known within it. */
  as(actor: Actor): Transaction {
    return new Transaction(this.sql, { ...this.caller, actor }, this.wiring);
  }

  stream(kind: string, key: string): Stream {
    return new Stream(this.sql, this.tenantId, streamName(kind, key));
  }

  async load<State, Schema extends DescMessage>(
    aggregate: Aggregate<State, Schema>,
    key: string,
  ): Promise<State> {
    return (await this.loadFolded(aggregate, this.stream(aggregate.kind, key))).state;
  }

  /**
   * The one command handler: load, decide, append at the version that was loaded, project. A command
   * that needs a read of its own may come as a promise, so that the two share a round trip.
   */
  async execute<State, Schema extends DescMessage>(
    aggregate: Aggregate<State, Schema>,
    key: string,
    command: Decide<State, MessageShape<Schema>> | Promise<Decide<State, MessageShape<Schema>>>,
  ): Promise<Outcome<State, MessageShape<Schema>>> {
    const stream = this.stream(aggregate.kind, key);
    const [decide, , loaded] = await Promise.all([
      command,
      stream.lock(),
      this.loadFolded(aggregate, stream),
    ]);
    const events = decide(loaded.state);
    const state = fold(aggregate, events, loaded.state);
    if (events.length === 0) return { before: state, events, state };

    this.append(stream, loaded.version, events);
    const version = loaded.version + events.length;
    if (version - loaded.checkpointVersion >= CHECKPOINT_EVERY) {
      writeCheckpoint(this.sql, this.checkpointKey(aggregate, stream), { state, version });
    }
    const recorded = events.map((event) => ({ event, at: this.now }));
    for (const projection of this.wiring.projections) {
      if (projection.aggregate.kind !== aggregate.kind) continue;
      await projection.apply(this.sql, {
        tenantId: this.tenantId,
        key,
        events: recorded,
        state,
      });
    }
    return { before: loaded.state, events, state };
  }

  /** Appends to a stream that is only a log: no rule depends on what it already holds. */
  async log(kind: string, key: string, events: readonly Message[]): Promise<Envelope[]> {
    if (events.length === 0) return [];
    const stream = this.stream(kind, key);
    const [, version] = await Promise.all([stream.lock(), stream.version()]);
    return this.append(stream, version, events);
  }

  /** For a call that may end after what it is about has been deleted. */
  async logUnlessErased(
    kind: string,
    key: string,
    events: readonly Message[],
  ): Promise<Envelope[]> {
    const stream = this.stream(kind, key);
    const [, version, isErased] = await Promise.all([
      stream.lock(),
      stream.version(),
      this.isClaimed(this.tombstoneOf(stream)),
    ]);
    return isErased || events.length === 0 ? [] : this.append(stream, version, events);
  }

  async eraseLog(kind: string, key: string): Promise<void> {
    const stream = this.stream(kind, key);
    await Promise.all([stream.lock(), this.claim(this.tombstoneOf(stream)), stream.eraseAfter(0)]);
  }

  /** The transaction fails with a `VersionConflict` if the stream has moved past `expectedVersion`. */
  append(stream: Stream, expectedVersion: number, events: readonly Message[]): Envelope[] {
    const envelopes = events.map((event, index) =>
      create(EnvelopeSchema, {
        id: randomUUID(),
        tenantId: this.tenantId,
        stream: stream.name,
        version: expectedVersion + index + 1,
        at: timestampFromDate(this.now),
        actor: this.caller.actor,
        correlationId: this.caller.correlationId,
        causationId: this.caller.requestId,
        traceparent: Activity.current?.traceparent,
        payload: anyPack(present(EVENT_REGISTRY.getMessage(event.$typeName), 'event type'), event),
      }),
    );
    stream.insert(envelopes, this.wiring.published);
    for (const [index, event] of events.entries())
      writeAudit(this.sql, this.wiring.audited, event, present(envelopes[index], 'envelope'));
    return envelopes;
  }

  /** Erases its read models, its audit log and its events, but for the newest of each kept stream. */
  async eraseTenant(kept: readonly Stream[] = []): Promise<void> {
    const tables = [auditRows, ...this.wiring.projections.flatMap((it) => it.tables)];
    for (const { options } of tables)
      await this.sql.run(`DELETE FROM ${options.name} WHERE tenant_id = $1`, [this.tenantId]);
    await this.sql.run(
      `WITH folded AS (DELETE FROM checkpoints WHERE tenant_id = $1)
       DELETE FROM events WHERE tenant_id = $1 AND stream <> ALL ($2)`,
      [this.tenantId, kept.map(({ name }) => name)],
    );
    for (const stream of kept) await stream.eraseHistory();
  }

  /** True the first time that an event's or request's id is claimed, and never again. */
  async claim(id: string): Promise<boolean> {
    const inserted = await this.sql.run(
      'INSERT INTO inbox (tenant_id, id) VALUES ($1, $2) ON CONFLICT DO NOTHING',
      [this.tenantId, id],
    );
    return inserted === 1;
  }

  async isClaimed(id: string): Promise<boolean> {
    const text = 'SELECT FROM inbox WHERE tenant_id = $1 AND id = $2';
    return (await this.sql.run(text, [this.tenantId, id])) === 1;
  }

  private async loadFolded<State, Schema extends DescMessage>(
    aggregate: Aggregate<State, Schema>,
    stream: Stream,
  ): Promise<Folded<State> & { checkpointVersion: number }> {
    const key = this.checkpointKey(aggregate, stream);
    const { checkpoint, following } = await readCheckpoint<State>(this.sql, key);
    let { state, version } = checkpoint ?? { state: aggregate.initial, version: 0 };
    const take = (page: Envelope[]): void => {
      const events = page.map((envelope) => unpack(aggregate.events, envelope));
      state = fold(aggregate, events, state);
      version = page.at(-1)?.version ?? version;
    };
    take(following);
    if (following.length === CHECKPOINT_EVERY)
      for await (const page of stream.pages(version)) take(page);
    return { state, version, checkpointVersion: checkpoint?.version ?? 0 };
  }

  private tombstoneOf({ name }: Stream): string {
    return callerOfStep({ ...this.caller, requestId: this.tenantId }, `erased ${name}`).requestId;
  }

  private checkpointKey({ revision }: { revision: number }, stream: Stream): CheckpointKey {
    return { tenantId: this.tenantId, stream: stream.name, revision };
  }
}
