import { present } from '@sessionboxer/contracts';
import { z } from 'zod';

/** The public words for the values of a protobuf enum. */
export class Words<const Word extends string, Value extends number> {
  /** For a view. */
  readonly word: z.ZodType<Word, Word>;
  /** For an input: takes a word and gives its value. */
  readonly value: z.ZodType<Value, Word>;

  /** `id` names words that several shapes share. */
  constructor(
    private readonly pairs: readonly (readonly [Word, Value])[],
    id?: string,
  ) {
    const word = z.literal(pairs.map(([word]) => word));
    this.word = id === undefined ? word : word.meta({ id });
    this.value = this.word.transform((word) =>
      present(pairs.find(([other]) => other === word)?.[1], `value of "${word}"`),
    );
  }

  of(value: number): Word {
    return present(this.pairs.find(([, other]) => other === value)?.[0], `word for ${value}`);
  }
}
