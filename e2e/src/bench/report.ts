export function median(values: readonly number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function percentile(values: readonly number[], percent: number): number {
  const sorted = values.toSorted((one, other) => one - other);
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? NaN;
}

export async function timed<T>(work: () => Promise<T>): Promise<[result: T, ms: number]> {
  const startedAt = performance.now();
  return [await work(), performance.now() - startedAt];
}

/** Prints each figure beside its target, as it comes. */
export class Report {
  missed = 0;

  heading(text: string): void {
    console.log(`\n${text}`);
  }

  /** A figure that has no target. */
  note(what: string, figure: string): void {
    console.log(`  ${what.padEnd(28)} ${figure}`);
  }

  faster(what: string, oursMs: number, baselineMs: number, times: number): void {
    const ratio = baselineMs / oursMs;
    const figure = `${oursMs.toFixed(0)} ms against ${baselineMs.toFixed(0)} ms: ${ratio.toFixed(ratio < 10 ? 2 : 1)} times`;
    this.line(what, figure, `at least ${times}`, ratio >= times);
  }

  slower(what: string, oursMs: number, baselineMs: number, times: number): void {
    const ratio = oursMs / baselineMs;
    const figure = `${oursMs.toPrecision(4)} ms against ${baselineMs.toPrecision(4)} ms: ${ratio.toFixed(2)} times`;
    this.line(what, figure, `at most ${times}`, ratio <= times);
  }

  atLeast(what: string, value: number, least: number, unit: string): void {
    this.line(
      what,
      `${value.toFixed(0)} ${unit}`,
      `at least ${least.toFixed(0)} ${unit}`,
      value >= least,
    );
  }

  atMost(what: string, value: number, limit: number, unit: string): void {
    const show = (number: number): string => `${number.toFixed(number < 10 ? 2 : 0)} ${unit}`;
    this.line(what, show(value), `at most ${show(limit)}`, value <= limit);
  }

  private line(what: string, figure: string, target: string, isMet: boolean): void {
    if (!isMet) this.missed++;
    console.log(
      `  ${what.padEnd(28)} ${figure.padEnd(42)} ${isMet ? 'met' : 'MISSED'} (${target})`,
    );
  }
}
