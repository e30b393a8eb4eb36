import type { Secrets } from '@sessionboxer/service-kit';

/** The tenant's secrets, for one box. They stay in the runtime: the box is never told them. */
export class BoxSecrets {
  private current?: Promise<Secrets>;

  constructor(private readonly fetch: () => Promise<Secrets>) {}

  get(): Promise<Secrets> {
    return this.current ?? this.refresh();
  }

  /** Call it after reading what the box is to be given, so that all of that is among them. */
  refresh(): Promise<Secrets> {
    const fetching = this.fetch();
    this.current = fetching;
    fetching.catch(() => {
      if (this.current === fetching) this.current = undefined;
    });
    return fetching;
  }
}
