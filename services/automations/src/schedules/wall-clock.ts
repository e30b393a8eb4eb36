const DAY_MS = 86_400_000;

/** A time zone's clock. What it shows is given as the milliseconds of that same reading in UTC. */
export class WallClock {
  private readonly format: Intl.DateTimeFormat;

  constructor(timeZone: string) {
    this.format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  }

  /** Those of a day before and a day after. They differ if the clocks change in between. */
  offsetsAround(ms: number): [number, number] {
    return [this.offsetAt(ms - DAY_MS), this.offsetAt(ms + DAY_MS)];
  }

  /** When it shows that, earliest first. For a skipped time: when it would have, without the change. */
  instantsOf(wallMs: number): number[] {
    const [before, after] = this.offsetsAround(wallMs);
    const instants = [wallMs - before, wallMs - after].filter(
      (ms) => ms + this.offsetAt(ms) === wallMs,
    );
    return instants.length > 0 ? instants : [wallMs - before];
  }

  private offsetAt(ms: number): number {
    const [, sign, hours = 0, minutes = 0] =
      /GMT([+-])(\d\d):(\d\d)/.exec(this.format.format(ms)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }
}
