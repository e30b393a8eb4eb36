import { bodyOf, type Entry } from '@sessionboxer/sdk';
import { api, client } from '../api/client.js';
import { Store } from '../api/store.js';
import { type Block, Blocks } from './blocks.js';

const PAGE_ENTRIES = 200;
const PAGES_AT_ONCE = 5;
const SHOW_EVERY_MS = 50;

export interface Shown {
  readonly blocks: readonly Block[];
  /** How many of them begin before the entries that came live. Loading earlier ones raises it. */
  readonly olderCount: number;
  readonly hasEarlier: boolean;
}

/** The end of one branch's transcript, which grows at both ends. Opening it costs one page. */
export class ChatLog {
  readonly shown = new Store<Shown | undefined>(undefined);
  private entries: Entry[] = [];
  private blocks = new Blocks();
  private openedAtSeq?: number;
  private hasEarlier = false;
  private isLoadingEarlier = false;
  private showing?: number;

  /** Without a branch, it is the current one. */
  constructor(
    private readonly sessionId: string,
    private readonly branch?: string,
  ) {}

  /** It can be called again, and then goes on from where it was. */
  async follow(signal: AbortSignal): Promise<void> {
    if (this.openedAtSeq === undefined) {
      const page = await this.pageBefore(undefined, signal);
      signal.throwIfAborted();
      this.openedAtSeq = page.at(-1)?.seq ?? 0;
      this.prepend(page);
    }
    if (this.branch !== undefined) return;
    const after = this.entries.at(-1)?.seq;
    for await (const entry of client.follow(this.sessionId, { after, signal })) {
      signal.throwIfAborted();
      if (entry.inherited && this.entries.length === 0) {
        // A fork has just got its origin's chat, which may be long.
        this.openedAtSeq = undefined;
        return this.follow(signal);
      }
      this.entries.push(entry);
      this.blocks.add(entry);
      this.showing ??= setTimeout(() => this.show(), SHOW_EVERY_MS);
    }
  }

  async loadEarlier(): Promise<void> {
    if (!this.hasEarlier || this.isLoadingEarlier) return;
    this.isLoadingEarlier = true;
    try {
      // Many entries can be one block, of which the reader wants to see the beginning.
      const count = this.shown.value?.olderCount;
      for (let page = 0; page < PAGES_AT_ONCE; page++) {
        this.prepend(await this.pageBefore(this.entries[0]?.seq));
        if (!this.shown.value?.hasEarlier || this.shown.value.olderCount !== count) return;
      }
    } finally {
      this.isLoadingEarlier = false;
    }
  }

  private async pageBefore(before: number | undefined, signal?: AbortSignal): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (let more = true; more;) {
      const query = { last: PAGE_ENTRIES, before, after: entries.at(-1)?.seq, branch: this.branch };
      const params = { path: { id: this.sessionId }, query };
      const { items, next } = await bodyOf(
        api.GET('/v1/sessions/{id}/transcript', { params, signal }),
      );
      entries.push(...items);
      // At the end, which moves, the live stream brings the rest.
      more = next !== null && (before !== undefined || this.branch !== undefined);
    }
    return entries;
  }

  private prepend(page: Entry[]): void {
    // A branch may begin later than at 1, which shows when a page comes empty.
    this.hasEarlier = (page[0]?.seq ?? 1) > 1;
    this.entries = [...page, ...this.entries];
    this.blocks = new Blocks();
    for (const entry of this.entries) this.blocks.add(entry);
    this.show();
  }

  private show(): void {
    clearTimeout(this.showing);
    this.showing = undefined;
    const blocks = [...this.blocks.all];
    const olderCount = blocks.findLastIndex(({ seq }) => seq <= (this.openedAtSeq ?? 0)) + 1;
    this.shown.set({ blocks, olderCount, hasEarlier: this.hasEarlier });
  }
}
