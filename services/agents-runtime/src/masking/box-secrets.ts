import type { Secrets } from '@sessionboxer/service-kit';

/** The tenant's secrets, for one box. They stay in the runtime: the box is never told them. */
export class BoxSecrets {
  private current?: Promise<Secrets>;

  constructor(private readonly fetch: () => Promise<Secrets>) {}

  /** Call it after reading what the box is to be given, so that all of that is among them. */
  forget(): void {
    this.current = undefined;
  }

  get(): Promise<Secrets> {
    if (this.current) return this.current;
    const fetching = this.fetch();
    this.current = fetching;
    fetching.catch(() => {
      if (this.current === fetching) this.current = undefined;
    });
    return fetching;
  }
}
