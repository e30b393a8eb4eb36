import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { endOf, numbered, spansUpTo } from './branches.js';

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
