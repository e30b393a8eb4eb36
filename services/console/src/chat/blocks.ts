import type { Entry, Shapes } from '@sessionboxer/sdk';

export type EntryOf<Kind extends Entry['kind']> = Entry & { kind: Kind };

export type QuestionBlock = Omit<EntryOf<'question'>, 'question'> & {
  readonly question: Shapes['Question'];
  readonly settled?: Shapes['SettledQuestion'];
};

/** What the chat shows as one thing. It has the `seq` of its first entry. */
export type Block = Exclude<Entry, { kind: 'question' }> | QuestionBlock;

/** Folds entries into blocks. A block that changes is replaced, and the others stay the same objects. */
export class Blocks {
  readonly all: Block[] = [];
  /** Where the blocks are that later entries may change. */
  private readonly places = new Map<string, number>();

  add(entry: Entry): void {
    const last = this.all.at(-1);
    switch (entry.kind) {
      case 'text':
      case 'thought':
        if (last?.kind !== entry.kind) break;
        this.all[this.all.length - 1] = { ...last, text: last.text + entry.text };
        return;
      case 'tool_call':
        return this.put(`call ${entry.toolCall.id}`, entry, (first) =>
          first.kind === 'tool_call'
            ? {
                ...first,
                toolCall: { ...first.toolCall, ...entry.toolCall },
                text: first.text + entry.text,
              }
            : first,
        );
      case 'plan':
        return this.put('plan', entry, ({ seq }) => ({ ...entry, seq }));
      case 'approval':
        return this.put(`card ${entry.approval.id}`, entry, ({ seq }) => ({ ...entry, seq }));
      case 'question':
        return this.addQuestion(entry);
      case 'message':
        // An agent may use a call's id again in a later turn, and each turn shows its own plan.
        for (const name of this.places.keys())
          if (!name.startsWith('card ')) this.places.delete(name);
        break;
      case 'turn_end':
        if (entry.outcome === 'done' && !entry.usage) return;
    }
    this.all.push(entry);
  }

  private addQuestion({ question, ...entry }: EntryOf<'question'>): void {
    const name = `card ${question.id}`;
    if (question.state === 'open') this.put(name, { ...entry, question }, (first) => first);
    else
      this.put(name, undefined, (first) =>
        first.kind === 'question' ? { ...first, settled: question } : first,
      );
  }

  private put(name: string, opening: Block | undefined, change: (first: Block) => Block): void {
    const place = this.places.get(name) ?? -1;
    const first = this.all[place];
    if (first) this.all[place] = change(first);
    else if (opening) this.places.set(name, this.all.push(opening) - 1);
  }
}
