import { type Docker, withDeadline } from '@sessionboxer/docker';

/** Pauses a box and adds up for how long. A stopped box is still already. */
export class Pause {
  totalMs = 0;
  private readonly isRunning: boolean;
  private pausedAt?: number;
  private ending = Promise.resolve();

  /** A box that is found paused was left so by a worker that died, and is taken over. */
  constructor(
    private readonly container: Docker.Container,
    state: Docker.ContainerInspectInfo['State'],
  ) {
    this.isRunning = state.Running;
    if (state.Paused) this.pausedAt = performance.now();
  }

  async begin(): Promise<void> {
    if (!this.isRunning || this.pausedAt !== undefined) return;
    // Set first: a call that fails may have paused the box all the same.
    this.pausedAt = performance.now();
    await withDeadline(this.container.pause());
  }

  /** Fails if someone else has let the box run meanwhile. */
  end(): Promise<void> {
    const { pausedAt } = this;
    if (pausedAt === undefined) return this.ending;
    this.pausedAt = undefined;
    this.ending = withDeadline(this.container.unpause()).then(() => {
      this.totalMs += performance.now() - pausedAt;
    });
    return this.ending;
  }
}
