import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { endOf, numbered, spansUpTo, startOfLast } from './branches.js';

const positionsIn = (spans) =>
  spans.flatMap(({ skip, length, shift = 0 }) =>
    Array.from({ length: length - skip }, (_, index) => shift + skip + index + 1),
  );

describe('branches', () => {
  it('give each position the conversation as it then stood, whatever rewinds follow', async () => {
    await fc.assert(
      fc.property(fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 40 }), (steps) => {
        const branches = [];
        const chatAt = [[]];
        for (const target of steps) {
          const afterEntry = chatAt.length - 1;
          const fromEntry = target === null ? afterEntry : target % chatAt.length;
          if (target !== null) branches.push({ fromEntry, afterEntry });
          chatAt.push([...chatAt[fromEntry], afterEntry + 1]);
        }

        expect(chatAt.map((_, position) => positionsIn(spansUpTo(position, branches)))).toEqual(
          chatAt,
        );
      }),
    );
  });

  it('end where the next begins', () => {
    const branches = [
      { name: 'rewind-1', afterEntry: 5 },
      { name: 'rewind-2', afterEntry: 8 },
    ];
    const names = ['main', 'rewind-1', 'rewind-2', undefined];

    expect(names.map((name) => endOf(name, branches, 10))).toEqual([5, 8, 10, 10]);
    expect(() => endOf('other', branches, 10)).toThrow('no such branch');
  });

  it("number what is inherited without gaps, and keep the gaps of a session's own", () => {
    const spans = [
      { skip: 0, length: 2 },
      { skip: 5, length: 7 },
    ];

    expect(positionsIn(numbered(spans, 'fork', spans))).toEqual([1, 2, 3, 4, 5, 6, 10, 11]);
  });
});

describe("a transcript's end", () => {
  it('is the last so many entries before a place, across the gaps that rewinds leave', async () => {
    const steps = fc.array(fc.tuple(fc.nat(5), fc.nat(5)));
    await fc.assert(
      fc.property(steps, fc.integer({ min: 1, max: 20 }), fc.nat(60), (sizes, count, before) => {
        let length = 0;
        const spans = sizes.map(([gap, size]) => {
          const skip = length + gap;
          length = skip + size;
          return { skip, length, shift: 3 };
        });
        const seqs = spans
          .flatMap(({ skip, length }) =>
            Array.from({ length: length - skip }, (_, n) => skip + n + 4),
          )
          .filter((seq) => seq < before);
        const start = startOfLast(spans, count, before);
        expect(seqs.filter((seq) => seq > start)).toEqual(seqs.slice(-count));
      }),
    );
  });
});
