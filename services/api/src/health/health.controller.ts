import { Controller, Get, Inject } from '@nestjs/common';
import { messageOf, newCaller, Refusal } from '@sessionboxer/contracts';
import {
  type Logger,
  LOGGER,
  onBehalfOf,
  Readiness,
  SERVICE_NAMES,
  type ServiceName,
  Services,
} from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Operation } from '../openapi/operation.js';

const CHECK_TIMEOUT_MS = 5_000;

const healthView = z.object({ status: z.literal('ok') });

type HealthView = z.output<typeof healthView>;

@Controller()
export class HealthController {
  private readonly reasons = new Map<ServiceName, string>();
  private hasBeenReady = false;

  constructor(
    private readonly services: Services,
    private readonly readiness: Readiness,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  @Get('healthz')
  @Operation('Check that the API runs', 200, healthView)
  checkHealth(): HealthView {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Operation('Check that every service can do its work', 200, healthView)
  async checkReady(): Promise<HealthView> {
    const ready = await Promise.all(SERVICE_NAMES.map((name) => this.isReady(name)));
    const down = SERVICE_NAMES.filter((_name, index) => !ready[index]);
    this.hasBeenReady ||= down.length === 0;
    if (down.length === 0) return { status: 'ok' };
    const message = `Not ready: ${down.join(', ')}. The API's log says why. Try again shortly.`;
    throw new Refusal('unavailable', 'not_ready', message);
  }

  /** A reason names inner addresses and this route needs no key, so it goes to the log, once. */
  private async isReady(service: ServiceName): Promise<boolean> {
    try {
      await this.ask(service);
      this.reasons.delete(service);
      return true;
    } catch (error) {
      const reason = messageOf(error);
      // Services start in any order, so at first this is nothing to warn of.
      const level = this.hasBeenReady ? 'warn' : 'info';
      if (this.reasons.get(service) !== reason)
        this.logger[level]({ down: service, reason }, 'Not ready');
      this.reasons.set(service, reason);
      return false;
    }
  }

  private ask(service: ServiceName): Promise<unknown> {
    if (service === 'api') return this.readiness.check();
    const options = { ...onBehalfOf(newCaller('')), timeoutMs: CHECK_TIMEOUT_MS };
    return this.services.operationsOf(service).checkReady({}, options);
  }
}
