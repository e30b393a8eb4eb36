const TICK_MS = 100;

/**
 * A timer that counts ticks, because the clock runs on while a box is paused. A pause of any
 * length costs it one tick. Ticks at which `isSuspended` holds are not counted.
 */
export class Countdown {
  private ticks = 0;
  private readonly timer: NodeJS.Timeout;

  constructor(limitMs: number, expire: () => void, isSuspended: () => boolean = () => false) {
    this.timer = setInterval(() => {
      if (isSuspended()) return;
      this.ticks += 1;
      if (this.ticks * TICK_MS < limitMs) return;
      this.cancel();
      expire();
    }, TICK_MS);
  }

  restart(): void {
    this.ticks = 0;
  }

  cancel(): void {
    clearInterval(this.timer);
  }
}

/** Runs work with a signal that aborts once the box has run for this long. */
export async function withDeadline<Result>(
  limitMs: number,
  work: (deadline: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const deadline = new AbortController();
  const countdown = new Countdown(limitMs, () => deadline.abort());
  try {
    return await work(deadline.signal);
  } finally {
    countdown.cancel();
  }
}
