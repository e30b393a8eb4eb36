/** What was filled in, by the fields' names. */
export class Filled {
  constructor(
    private readonly data: FormData,
    private readonly touched: ReadonlySet<string>,
    private readonly attempt: string,
  ) {}

  /** For a request that creates something. Sent again after a lost answer, it creates nothing more. */
  get once(): { 'Idempotency-Key': string } {
    return { 'Idempotency-Key': this.attempt };
  }

  isTouched(name: string): boolean {
    return this.touched.has(name);
  }

  /** A field that was left alone must not undo what someone else has changed meanwhile. */
  ifTouched<Value>(name: string, value: Value): Value | undefined {
    return this.isTouched(name) ? value : undefined;
  }

  exactly(name: string): string {
    const value = this.data.get(name);
    return typeof value === 'string' ? value : '';
  }

  text(name: string): string {
    return this.exactly(name).trim();
  }

  optional(name: string): string | undefined {
    return this.text(name) || undefined;
  }

  number(name: string): number | undefined {
    return this.text(name) === '' ? undefined : Number(this.text(name));
  }

  has(name: string): boolean {
    return this.data.has(name);
  }

  all(name: string): string[] {
    return this.data.getAll(name).filter((it) => typeof it === 'string');
  }

  lines(name: string): string[] {
    return this.text(name)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  }

  /** From lines such as `NAME=value` or `Name: value`. */
  pairs(name: string): Record<string, string> {
    const pairs = this.lines(name).map((line, index): [string, string] => {
      const [, key, value] = /^([^=:\s]+)\s*[=:]\s*(.*)$/.exec(line) ?? [];
      if (key === undefined || value === undefined)
        throw new Error(`Write line ${index + 1} of the ${name} as NAME=value.`);
      return [key, value];
    });
    return Object.fromEntries(pairs);
  }

  choice<Value extends string>(name: string, choices: Record<Value, string>): Value | undefined {
    const isChoice = (text: string): text is Value => Object.hasOwn(choices, text);
    return [this.exactly(name)].find(isChoice);
  }
}
