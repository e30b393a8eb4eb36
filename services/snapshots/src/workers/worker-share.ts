/** A tenant that has had a job so lately will probably have another. */
const ACTIVE_MS = 5_000;
/** A job that has run for so long is a large one, and does not hold up its tenant's small ones. */
const SHORT_MS = 2_000;

/** Shares a worker's slots among tenants. The queue's order alone lets one tenant fill them all. */
export class WorkerShare {
  private readonly running = new Set<{ tenantId: string; startedAtMs: number }>();
  private readonly lastSeenMs = new Map<string, number>();

  constructor(
    private readonly slots: number,
    private readonly cores: number,
  ) {}

  /** Nothing, if the job has to wait for another of its tenant's. */
  tryTake(tenantId: string, nowMs: number): Disposable | undefined {
    this.lastSeenMs.set(tenantId, nowMs);
    for (const [id, seenMs] of this.lastSeenMs)
      if (nowMs - seenMs > ACTIVE_MS) this.lastSeenMs.delete(id);
    const own = [...this.running].filter((it) => it.tenantId === tenantId);
    const short = own.filter(({ startedAtMs }) => nowMs - startedAtMs < SHORT_MS);
    const tenants = this.lastSeenMs.size;
    const share = tenants === 1 ? this.slots : Math.max(1, Math.floor(this.cores / tenants));
    // One slot stays free for whoever comes next.
    if (own.length >= this.slots - 1 || short.length >= share) return undefined;
    const job = { tenantId, startedAtMs: nowMs };
    this.running.add(job);
    return { [Symbol.dispose]: () => void this.running.delete(job) };
  }
}
