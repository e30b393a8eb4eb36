import type { Writable } from 'node:stream';
import { allowedHostsOf, allowsHost, EgressReason, streamName } from '@sessionboxer/contracts';
import { Loop } from '@sessionboxer/event-store';
import {
  type HostPort,
  onBehalfOf,
  RefusedPlace,
  type Route,
  type Router,
} from '@sessionboxer/service-kit';
import { SETTINGS } from '../box/box.js';
import type { BoxLog } from '../keeper/box-log.js';
import type { KeeperTools } from '../keeper/keeper-tools.js';
import type { BoxSecrets } from '../masking/box-secrets.js';
import { noteRefusal, refusals } from './refusals.js';

const RECOVERY_INTERVAL_MS = 10 * 60_000;

/** Puts the tenant's allow-list before the operator's rules, for one box, and notes each refusal. */
export class EgressGate {
  private readonly open = new Map<Writable, HostPort>();
  private readonly review: Loop;
  private readonly listening: Disposable;
  /** As last stored. It spares the database a box that keeps asking. */
  private noted = refusals.initial;
  private noting = Promise.resolve();

  constructor(
    private readonly tools: KeeperTools,
    private readonly log: BoxLog,
    private readonly secrets: BoxSecrets,
  ) {
    this.review = new Loop('review connections', RECOVERY_INTERVAL_MS, tools.logger, () =>
      this.cutForbidden(),
    );
    this.listening = tools.store.notifications.on(
      streamName(SETTINGS, log.tenantId),
      this.review.wake,
    );
    this.review.start();
  }

  /** `connection` is destroyed if its target leaves the allow-list while it is open. */
  routerFor(connection: Writable): Router {
    return { routeTo: (target) => this.admit(connection, target) };
  }

  async close(): Promise<void> {
    this.listening[Symbol.dispose]();
    await this.review.stop();
  }

  private async admit(connection: Writable, target: HostPort): Promise<Route> {
    // Listed before the check, so that no change can fall between the two.
    if (!connection.destroyed)
      this.open.set(
        connection.once('close', () => this.open.delete(connection)),
        target,
      );
    try {
      // Before the name is resolved: a look-up would carry it to whoever runs its name server.
      if (!allowsHost(await this.allowedHosts(), target))
        throw new RefusedPlace(target, EgressReason.NOT_ALLOWED);
      return await this.tools.destinations.routeTo(target);
    } catch (error) {
      this.open.delete(connection);
      if (error instanceof RefusedPlace) await this.note(error);
      throw error;
    }
  }

  private async cutForbidden(): Promise<void> {
    const before = [...this.open];
    if (before.length === 0) return;
    const patterns = await this.allowedHosts();
    for (const [connection, target] of before) {
      if (!this.open.has(connection) || allowsHost(patterns, target)) continue;
      // With an error, so that the box sees a broken connection and not the end of an answer.
      const refusal = new RefusedPlace(target, EgressReason.NOT_ALLOWED);
      await this.note(refusal);
      connection.destroy(refusal);
    }
  }

  /** Asked for at each connection, so that a change applies to the very next one. */
  private async allowedHosts(): Promise<string[]> {
    const { settings } = this.tools.services;
    return allowedHostsOf(await settings.getSettings({}, onBehalfOf(this.log.caller())));
  }

  private note(refusal: RefusedPlace): Promise<void> {
    return (this.noting = this.noting
      .then(async () => {
        const { values } = await this.secrets.get();
        const command = noteRefusal(refusal.without(values), Date.now());
        if (command(this.noted).length > 0) this.noted = await this.log.recordRefusal(command);
      })
      .catch((err: unknown) =>
        this.tools.logger.warn({ err, sessionId: this.log.sessionId }, 'Could not note a refusal'),
      ));
  }
}
