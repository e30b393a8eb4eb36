import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { create, equals } from '@bufbuild/protobuf';
import { builtInAgent } from '@sessionboxer/agents';
import {
  ActorKind,
  ActorSchema,
  type FromBox,
  isRefusal,
  messageOf,
  type Orders,
  OrdersSchema,
  type Record as BoxRecord,
  Refusal,
} from '@sessionboxer/contracts';
import { isDatabaseOutage } from '@sessionboxer/event-store';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { daemonGreeted } from '../box/box-commands.js';
import { EgressGate } from '../egress/egress-gate.js';
import { createForwardProxy } from '../egress/forward-proxy.js';
import { createModelProxy } from '../egress/model-proxy.js';
import { GitHubProxy } from '../github/github-proxy.js';
import { attachmentServer } from '../link/attachment-server.js';
import { breach, stepsFor } from '../link/batch-records.js';
import { Link } from '../link/link.js';
import { relayMcp } from '../link/mcp-relay.js';
import { RecordIntake } from '../link/record-intake.js';
import { OutputMask } from '../masking/output-mask.js';
import { LinkedBox } from '../workbench/linked-box.js';
import type { BoxLog } from './box-log.js';
import type { KeeperTools } from './keeper-tools.js';
import { refusalAmong } from './refusal-among.js';
import type { SessionBrief } from './session-brief.js';

const GREETING_TIMEOUT_MS = 30_000;
const RECORD_CATCH_UP_MS = 3_000;
const TOOL_WAIT_MS = 5_000;
const STORE_ATTEMPTS = 120;
const STORE_RETRY_MS = 500;

export interface ConnectionEvents {
  stored(records: readonly BoxRecord[]): void;
  /** `error` is why, unless the link simply went down. */
  ended(error?: unknown): void;
}

/** A link to one box, wired to the proxies, the MCP gateway and the box's events. */
export class Connection {
  private readonly link: Link;
  private readonly workbench: LinkedBox;
  private answersCalls = false;
  private intake?: RecordIntake;
  private taking: Promise<void> = Promise.resolve();
  private lastOrders?: Orders;
  private draining = false;

  constructor(
    socket: Duplex,
    private readonly tools: KeeperTools,
    private readonly log: BoxLog,
    private readonly brief: SessionBrief,
  ) {
    const gate = new EgressGate(tools, log, brief.secrets);
    const github = new GitHubProxy(tools.destinations, gate, brief);
    const proxy = createForwardProxy(gate, github);
    const model = createModelProxy(tools.destinations, brief);
    this.link = new Link(socket, {
      proxy: (connection) => proxy.emit('connection', connection),
      model: (connection) => model.emit('connection', connection),
      github: (connection) => github.api.emit('connection', connection),
      attachment: attachmentServer((attachmentId) =>
        tools.services.attachments.getAttachment(
          { sessionId: log.sessionId, attachmentId },
          onBehalfOf(log.caller()),
        ),
      ),
      mcp: (stream, headers) =>
        void relayMcp(stream, headers, (message, afterRecord) =>
          log.trace.run(() => this.callGateway(message, afterRecord)),
        ),
    });
    this.workbench = new LinkedBox(this.link.calls, brief, log, tools);
    void this.link.closed.then(() => {
      this.workbench.close();
      return gate.close();
    });
  }

  get takesOrders(): boolean {
    return this.lastOrders !== undefined && !this.draining;
  }

  /** Once the daemon has its orders, which say where a person's programs start. */
  get linkedBox(): LinkedBox | undefined {
    if (!this.takesOrders) return undefined;
    if (this.answersCalls) return this.workbench;
    const message =
      'The box was started before it had a workbench. Stop the session, and resume it.';
    throw new Refusal('conflict', 'box_outdated', message);
  }

  /** Waits for the daemon's greeting, and then stores its records. False if none came. */
  async open(run: number, events: ConnectionEvents): Promise<boolean> {
    const frames = this.link.frames();
    const timeout = setTimeout(() => this.link.destroy(), GREETING_TIMEOUT_MS);
    const first = await frames.next().then(
      ({ value }: { value?: FromBox }) => value?.frame,
      () => undefined,
    );
    clearTimeout(timeout);
    if (first?.case !== 'hello' || !/^[\w-]{1,100}$/.test(first.value.bootId)) return false;

    const { bootId, answersCalls } = first.value;
    this.answersCalls = answersCalls;
    await this.log.record(daemonGreeted(bootId));
    const { throughRecord: storedThrough = 0, tails = [] } =
      (await this.log.lastOutput(bootId)) ?? {};
    const mask = new OutputMask(this.tools.config.SESSIONBOXER_INTERNAL_TOKEN, tails);
    // The last keeper may have died between storing and saying so.
    this.link.send({ case: 'storedThrough', value: storedThrough });
    this.intake = new RecordIntake(storedThrough, async (records) => {
      await this.storePatiently(records, mask, bootId, run);
      this.link.send({ case: 'storedThrough', value: records.at(-1)?.seq ?? 0 });
      events.stored(records);
    });
    this.taking = this.intake.run(recordsIn(frames)).then(
      () => this.end(events),
      (error: unknown) => this.end(events, error),
    );
    return true;
  }

  order(orders: Orders): void {
    if (this.lastOrders && equals(OrdersSchema, this.lastOrders, orders)) return;
    this.lastOrders = orders;
    if (orders.turn) this.brief.modelCalls.begin(orders.turn.id);
    this.link.send({ case: 'orders', value: orders });
  }

  async close(): Promise<void> {
    this.link.destroy();
    await this.taking;
  }

  /** `recorded` comes when this has written its last, and `drained` when open streams have ended. */
  handOff(limitMs: number): { recorded: Promise<void>; drained: Promise<void> } {
    this.draining = true;
    this.workbench.close();
    return { drained: this.link.drain(limitMs), recorded: this.taking };
  }

  /** Giving up would drop the link, and cut the model's answer for a restart of the database. */
  private async storePatiently(
    records: BoxRecord[],
    mask: OutputMask,
    bootId: string,
    run: number,
  ): Promise<void> {
    let masked: BoxRecord[] | undefined;
    const refused = await refusalAmong(records, this.tools, this.log, this.brief);
    for (let attempt = 1; ; attempt++) {
      try {
        const secrets = await this.brief.secrets.get();
        masked ??= mask.apply(secrets, records);
        // A provider may quote the token that it refuses.
        if (refused?.error) refused.error = secrets.maskText(refused.error);
        // A commit may have landed although its answer was lost.
        const stored = attempt === 1 ? 0 : await this.log.storedThrough(bootId);
        const unstored = masked.filter(({ seq }) => seq > stored);
        await this.log.recordSteps(mask.withTails(stepsFor(unstored, bootId, run, refused)));
        return;
      } catch (error) {
        const isOutage = isDatabaseOutage(error) || isRefusal(error, 'unavailable');
        if (!isOutage || attempt === STORE_ATTEMPTS || this.draining) throw error;
        await delay(STORE_RETRY_MS);
      }
    }
  }

  private end(events: ConnectionEvents, error?: unknown): void {
    if (!this.draining) this.link.destroy();
    events.ended(error);
  }

  /** The link alone says which session is speaking. */
  private async callGateway(message: Buffer, afterRecord: number): Promise<Uint8Array> {
    // What the agent said before the call comes before the call's marker, and into its snapshot.
    await this.intake?.reach(afterRecord, RECORD_CATCH_UP_MS);
    const { sessionId } = this.log;
    const agent = await this.brief.agentName();
    const name = builtInAgent(agent)?.title ?? agent;
    const actor = create(ActorSchema, { kind: ActorKind.SELF, name, sessionId });
    const caller = { ...this.log.caller(), actor };
    // A tool's arguments become titles and messages.
    (await this.brief.secrets.get()).mask(message);
    const answer = await this.tools.services.mcp.exchange(
      { message, workbench: this.workbench.atHand },
      onBehalfOf(caller, { waitMs: TOOL_WAIT_MS }),
    );
    if (answer.events.length > 0) {
      // They come by Kafka too, but the agent must see the effect of its action when it goes on.
      for (const envelope of answer.events) await this.tools.inbox.receive(envelope);
      await this.refreshSessionJson();
    }
    return answer.message;
  }

  private async refreshSessionJson(): Promise<void> {
    try {
      const sessionJson = await this.brief.freshSessionJson();
      if (this.lastOrders) this.order({ ...this.lastOrders, sessionJson });
    } catch (err) {
      // The action has happened, so its answer must not be lost. The keeper will catch up.
      this.tools.logger.warn(
        { err, sessionId: this.log.sessionId },
        'Could not refresh session.json',
      );
    }
  }
}

async function* recordsIn(frames: AsyncIterable<FromBox>): AsyncGenerator<BoxRecord> {
  try {
    for await (const { frame } of frames) if (frame.case === 'record') yield frame.value;
  } catch (error) {
    throw breach(messageOf(error));
  }
}
