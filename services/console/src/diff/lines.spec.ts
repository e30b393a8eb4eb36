import { describe, expect, it } from '@jest/globals';
import { linesOfEdit, linesOfPatch } from './lines.js';

const outline = (lines) => lines?.map((line) => Object.values(line).join(' '));

describe("a diff's lines", () => {
  it("are numbered, and content that looks like a file's header stays content", () => {
    expect(outline(linesOfPatch('--- a\n+++ b\n@@ -7,2 +9,2 @@\n same\n--- gone\n+new\n'))).toEqual(
      ['heading @@ -7,2 +9,2 @@', 'same same 7 9', 'removed -- gone 8', 'added new 10'],
    );
  });

  it("show only what a tool's edit has changed", () => {
    expect(outline(linesOfEdit('/a.txt\n-one\n-two\n+one\n+2'))).toEqual([
      'heading /a.txt',
      'same one',
      'removed two',
      'added 2',
    ]);
  });

  it('are none for output that is no edit', () => {
    expect(linesOfEdit('The file was not found.')).toBeUndefined();
  });
});
