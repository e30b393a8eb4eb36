const REMINDER_MS = 20_000;

export class Progress {
  constructor(private readonly write: (line: string) => void = console.log) {}

  say(line: string): void {
    this.write(line);
  }

  /** Announces slow work, and shows that it is still alive. */
  async step<Result>(title: string, work: () => Promise<Result>): Promise<Result> {
    this.say(`${title}...`);
    const startedMs = Date.now();
    const reminder = setInterval(() => {
      this.say(`  ... ${title}: ${Math.round((Date.now() - startedMs) / 1000)} s so far`);
    }, REMINDER_MS);
    try {
      return await work();
    } finally {
      clearInterval(reminder);
    }
  }
}
