import { messageOf, Refusal } from '@sessionboxer/contracts';

/** The things without which a service cannot do its work. */
export class Readiness {
  private readonly checks = new Map<string, () => unknown>();

  /** `check` throws, or rejects, while that dependency is down. */
  require(dependency: string, check: () => unknown): void {
    this.checks.set(dependency, check);
  }

  async check(): Promise<void> {
    await Promise.all(
      [...this.checks].map(async ([dependency, check]) => {
        try {
          await check();
        } catch (error) {
          throw new Refusal('unavailable', 'not_ready', `${dependency}: ${messageOf(error)}`);
        }
      }),
    );
  }
}
