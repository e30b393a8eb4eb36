/** An agent reports a running total of its cost. This says what each report adds. */
export class CostMeter {
  private total = 0;

  /** For an agent that has taken up a conversation together with what that had cost. */
  startFrom(total: number): void {
    this.total = total;
  }

  riseTo(total: number): number {
    // A lower total has begun anew, as it does when a conversation is cleared.
    const rise = total < this.total ? total : total - this.total;
    this.total = total;
    return rise;
  }
}
