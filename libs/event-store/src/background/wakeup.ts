/** A bell for one waiter. A ring while nobody waits is kept for the next wait, so none is missed. */
export class Wakeup {
  private rung = false;
  private wakeWaiter?: () => void;

  readonly ring = (): void => {
    this.rung = true;
    this.wakeWaiter?.();
  };

  /** Returns at a ring, at the time-out or on abort, whichever comes first. */
  async wait(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    if (!this.rung && !signal?.aborted) {
      const timer = setTimeout(this.ring, Math.max(0, timeoutMs));
      signal?.addEventListener('abort', this.ring);
      await new Promise<void>((resolve) => (this.wakeWaiter = resolve));
      clearTimeout(timer);
      signal?.removeEventListener('abort', this.ring);
    }
    this.rung = false;
    this.wakeWaiter = undefined;
  }
}
