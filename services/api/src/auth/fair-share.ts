/** The part of a replica's time that one tenant's requests get, once they have had their burst. */
const SHARE = 0.25;
const BURST_MS = 5_000;
/** What a request is taken to cost until it has ended, and the most that it is charged then. */
const LEAST_COST_MS = 5;
const MOST_COST_MS = 200;
/** A tenant that has sent a request so lately is there to be disturbed. */
const ACTIVE_MS = 10_000;

/** Paces a tenant whose requests would crowd out another's. A tenant that is alone is not paced. */
export class FairShare {
  /** Until when the tenant's share is spent. */
  private readonly spentUntilMs = new Map<string, number>();
  private latest?: { tenantId: string; atMs: number };
  private otherSeenAtMs = -Infinity;

  /** Books a request, and says how long it has to wait. Past `limitMs`, it is not booked. */
  book(tenantId: string, nowMs: number, limitMs: number): number {
    if (this.latest && this.latest.tenantId !== tenantId) this.otherSeenAtMs = this.latest.atMs;
    this.latest = { tenantId, atMs: nowMs };
    if (nowMs - this.otherSeenAtMs > ACTIVE_MS) this.spentUntilMs.clear();
    const waitMs = Math.max(0, (this.spentUntilMs.get(tenantId) ?? 0) - nowMs - BURST_MS / SHARE);
    if (waitMs <= limitMs) this.charge(tenantId, LEAST_COST_MS, nowMs);
    return waitMs;
  }

  /** For a request that did work all that time, and did not wait for news. */
  settle(tenantId: string, tookMs: number, nowMs: number): void {
    this.charge(tenantId, Math.max(0, Math.min(tookMs, MOST_COST_MS) - LEAST_COST_MS), nowMs);
  }

  private charge(tenantId: string, costMs: number, nowMs: number): void {
    const from = Math.max(nowMs, this.spentUntilMs.get(tenantId) ?? 0);
    this.spentUntilMs.set(tenantId, from + costMs / SHARE);
  }
}
