import type { Logger } from 'pino';
import { Wakeup } from './wakeup.js';

const FIRST_RETRY_MS = 100;
const SLOWEST_RETRY_MS = 5_000;

/**
 * Runs a step whenever it is woken, one at a time. Waking gives speed; the interval is only for
 * recovery. A step that fails is run again, ever more slowly.
 */
export class Loop {
  private readonly wakeup = new Wakeup();
  private readonly stopping = new AbortController();
  private running?: Promise<void>;

  readonly wake = this.wakeup.ring;

  constructor(
    private readonly name: string,
    private readonly intervalMs: number,
    private readonly logger: Logger,
    private readonly step: (stopping: AbortSignal) => Promise<void>,
  ) {}

  start(): void {
    this.running ??= this.run(this.stopping.signal);
  }

  /** Waits for the step that is under way. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(stopping: AbortSignal): Promise<void> {
    let retryMs = FIRST_RETRY_MS;
    while (!stopping.aborted) {
      try {
        await this.step(stopping);
        retryMs = FIRST_RETRY_MS;
        await this.wakeup.wait(this.intervalMs, stopping);
      } catch (err) {
        const level = this.stopping.signal.aborted ? 'debug' : 'warn';
        this.logger[level]({ err, loop: this.name, retryMs }, 'A background step failed');
        await new Wakeup().wait(retryMs, stopping);
        retryMs = Math.min(retryMs * 2, SLOWEST_RETRY_MS);
      }
    }
  }
}
