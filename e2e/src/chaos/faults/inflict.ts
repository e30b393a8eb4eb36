import { setTimeout as delay } from 'node:timers/promises';
import { AgentOutputSchema } from '@sessionboxer/contracts';
import { crashServer } from '@sessionboxer/provision';
import { eventually, queryAsOwner, requiredSetting } from '@sessionboxer/testing';
import { Redis } from 'ioredis';
import { z } from 'zod';
import { assertListening } from '../../harness/ports.js';
import type { Replica } from '../../harness/replica.js';
import type { Service } from '../../harness/stack.js';
import type { Dice } from '../dice.js';
import type { Fleet } from '../fleet.js';
import { type HeldLease, leasesOf } from './leases.js';
import type { LossyProxy } from './lossy-proxy.js';
import type { FaultKind, PlannedFault } from './plan.js';

const RECOVERY_LIMIT_MS = 180_000;
/** A frozen transaction holds off a takeover for 30 s. */
const LONGEST_FREEZE_MS = 40_000;
const LEASE_POLL_MS = 500;
const WORK_LEASE_WAIT_MS = 5_000;
const LONGEST_LOSS_MS = 20_000;
const REPEATED_EVENTS = 50;

const positionRows = z.array(z.object({ position: z.string() }));

/** Those that a turn passes through are hit most. */
const KILLED: readonly (readonly [number, Service])[] = [
  [4, 'sessions'],
  [4, 'agents-runtime'],
  [4, 'snapshots'],
  [2, 'policy'],
  [2, 'api'],
  [1, 'mcp-gateway'],
  [1, 'tenants'],
  [1, 'automations'],
];
const FROZEN: readonly (readonly [number, Service])[] = [
  [3, 'agents-runtime'],
  [3, 'snapshots'],
  [2, 'sessions'],
  [1, 'policy'],
];

/** Resolves once it is over, with what it hit. Nothing, if it found nothing to hit. */
type Fault = (dice: Dice) => Promise<string | undefined>;

/** Inflicts faults on a fleet. Any may overlap, but for two on the same target. */
export class Saboteur {
  private readonly busy = new Map<unknown, Promise<unknown>>();
  private readonly faults: Record<FaultKind, Fault> = {
    'kill a service': (dice) => this.kill(dice),
    'freeze a lease holder': (dice) => this.freeze(dice),
    'restart Kafka': () =>
      this.restart('kafka', 'SIGKILL', () =>
        assertListening(Number(requiredSetting('SESSIONBOXER_KAFKA_BROKERS').split(':')[1])),
      ),
    // Its "immediate" shutdown: no checkpoint, and recovery from the log.
    'restart PostgreSQL': () =>
      this.restart('postgres', 'SIGQUIT', () => queryAsOwner(this.fleet.databaseUrl, 'SELECT')),
    'restart an engine': (dice) => {
      const { server, docker } = dice.pick(this.fleet.restartableEngines);
      return this.restart(server, dice.pick(['SIGTERM', 'SIGKILL'] as const), () => docker.ping());
    },
    'flush Redis': flushRedis,
    'deliver events again': () => deliverAgain(this.fleet.databaseUrl),
    "drop the API's answers": (dice) => this.drop(this.fleet.proxies.api, dice.between(1, 4)),
    "drop PostgreSQL's answers": (dice) =>
      this.drop(this.fleet.proxies.postgres, dice.between(4, 12)),
    "drop Docker's answers": (dice) => this.drop(this.fleet.proxies.docker, dice.between(1, 4)),
  };

  constructor(private readonly fleet: Fleet) {}

  async inflict({ kind, afterMs, dice }: PlannedFault): Promise<string | undefined> {
    await delay(afterMs);
    return this.faults[kind](dice);
  }

  private kill(dice: Dice): Promise<string> {
    const replica = dice.pick(this.fleet.replicasOf(dice.weighted(KILLED)));
    return this.inTurn(replica, async () => {
      await this.fleet.heal([replica]);
      await replica.kill();
      await this.fleet.start(replica);
      return this.fleet.nameOf(replica);
    });
  }

  private async freeze(dice: Dice): Promise<string | undefined> {
    const service = dice.weighted(FROZEN);
    const leases = (): Promise<HeldLease[]> =>
      eventually(() => leasesOf(this.fleet.databaseUrl, service), RECOVERY_LIMIT_MS);
    const replica = await this.holderAmong(service, leases, dice);
    if (!replica) return undefined;
    const name = this.fleet.nameOf(replica);

    return this.inTurn(replica, async () => {
      const before = await leases();
      using _frozen = replica.freeze();
      const held = before.filter((it) => it.replica === name);
      if (held.length === 0) return undefined;
      const deadline = performance.now() + LONGEST_FREEZE_MS;
      let kept = held;
      while (kept.length > 0 && performance.now() < deadline) {
        await delay(LEASE_POLL_MS);
        const now = await leases();
        kept = held.filter(({ fence }) => now.some((it) => it.fence === fence));
      }
      // So that its successor gets ahead of it.
      await delay(dice.between(0, 3_000));
      return `${name}, which lost ${held.length - kept.length} of ${held.length} leases`;
    });
  }

  /** Rather one at work on a box or a job than one that only relays events. */
  private async holderAmong(
    service: Service,
    leases: () => Promise<HeldLease[]>,
    dice: Dice,
  ): Promise<Replica | undefined> {
    const hasWork = service === 'snapshots' || service === 'agents-runtime';
    const deadline = performance.now() + (hasWork ? WORK_LEASE_WAIT_MS : 0);
    const replicas = dice.shuffled(this.fleet.replicasOf(service));
    for (;;) {
      const isLate = performance.now() >= deadline;
      const wanted = (await leases()).filter(({ name }) => isLate || !name.startsWith('outbox'));
      const holder = replicas.find((it) =>
        wanted.some(({ replica }) => replica === this.fleet.nameOf(it)),
      );
      if (holder || isLate) return holder;
      await delay(LEASE_POLL_MS);
    }
  }

  private restart(server: string, signal: NodeJS.Signals, probe: () => unknown): Promise<string> {
    return this.inTurn(server, async () => {
      await crashServer(this.fleet.serversDirectory, server, signal);
      await eventually(probe, RECOVERY_LIMIT_MS);
      return `${server}, by ${signal}`;
    });
  }

  /** Every third answer, so that a repeat can get through. */
  private drop(proxy: LossyProxy, wanted: number): Promise<string | undefined> {
    return this.inTurn(proxy, async () => {
      const done = Promise.withResolvers<undefined>();
      const limit = setTimeout(() => done.resolve(undefined), LONGEST_LOSS_MS);
      let [seen, lost] = [0, 0];
      proxy.shouldLose = () => {
        if (seen++ % 3 !== 0) return false;
        if (++lost === wanted) done.resolve(undefined);
        return true;
      };
      await done.promise;
      clearTimeout(limit);
      proxy.shouldLose = undefined;
      return lost > 0 ? `${lost} lost` : undefined;
    });
  }

  private inTurn<T>(target: unknown, fault: () => Promise<T>): Promise<T> {
    const ended = (this.busy.get(target) ?? Promise.resolve()).then(fault);
    this.busy.set(target, ended);
    return ended;
  }
}

/** The agents' latest output that Kafka already has, as after a relay has died before it could say so. */
async function deliverAgain(databaseUrl: string): Promise<string | undefined> {
  const ask = (text: string): Promise<unknown[]> =>
    eventually(() => queryAsOwner(databaseUrl, text), RECOVERY_LIMIT_MS);
  const queued = await ask(
    `WITH queued AS (
       INSERT INTO agents_runtime.outbox (shard, tenant_id, envelope)
       SELECT 0, tenant_id, envelope FROM agents_runtime.events
       WHERE type = '${AgentOutputSchema.typeName}'
         AND envelope NOT IN (SELECT envelope FROM agents_runtime.outbox)
       ORDER BY ordinal DESC LIMIT ${REPEATED_EVENTS} RETURNING position
     ) SELECT position FROM queued`,
  );
  if (queued.length === 0) return undefined;
  // These rows wake nobody, so the fault strikes only when a relay next looks by itself.
  const positions = positionRows.parse(queued).map(({ position }) => position);
  await eventually(async () => {
    const left = await ask(
      `SELECT FROM agents_runtime.outbox WHERE position IN (${positions.join()})`,
    );
    if (left.length > 0) throw new Error(`${left.length} repeated events are still unpublished.`);
  }, RECOVERY_LIMIT_MS);
  return `${queued.length} events`;
}

async function flushRedis(): Promise<string> {
  const redis = new Redis(requiredSetting('SESSIONBOXER_REDIS_URL'));
  try {
    const keys = await redis.dbsize();
    await redis.flushall();
    return `${keys} keys`;
  } finally {
    redis.disconnect();
  }
}
