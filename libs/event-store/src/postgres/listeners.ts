/** Gets no name when anything may have been missed. */
export type Listener = (name?: string) => void;

/** Who in this process waits for which names. */
export class Listeners {
  private readonly byName = new Map<string, Set<Listener>>();
  private readonly forAll = new Set<Listener>();

  add(name: string, listener: Listener): Disposable {
    const listeners = this.byName.get(name) ?? new Set();
    this.byName.set(name, listeners.add(listener));
    return {
      [Symbol.dispose]: () => {
        if (listeners.delete(listener) && listeners.size === 0) this.byName.delete(name);
      },
    };
  }

  addForAll(listener: Listener): Disposable {
    this.forAll.add(listener);
    return { [Symbol.dispose]: () => void this.forAll.delete(listener) };
  }

  /** A touch is a tenant's id, a space and a name. */
  wake(touch: string): void {
    const space = touch.indexOf(' ');
    const name = touch.slice(space + 1);
    const [ofName, ofTenant] = [this.byName.get(name), this.byName.get(touch.slice(0, space))];
    for (const listener of [...this.forAll, ...(ofName ?? []), ...(ofTenant ?? [])]) listener(name);
  }

  wakeAll(): void {
    for (const listeners of [this.forAll, ...this.byName.values()]) {
      for (const listener of listeners) listener();
    }
  }
}
