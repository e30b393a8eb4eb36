import { diffArrays } from 'diff';

/** Beyond it, working out the least change would hold up the page. */
const MAX_EDITS = 1_000;

export interface Line {
  readonly kind: 'added' | 'removed' | 'same' | 'heading';
  readonly text: string;
  readonly before?: number;
  readonly after?: number;
}

/** From a unified diff of one file. */
export function linesOfPatch(patch: string): Line[] {
  const lines: Line[] = [];
  let [before, after] = [0, 0];
  for (const line of patch.replace(/\n$/, '').split('\n')) {
    const [hunk, text] = [/^@@ -(\d+)\S* \+(\d+)/.exec(line), line.slice(1)];
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    else if (lines.length === 0) continue;
    if (line.startsWith('+')) lines.push({ kind: 'added', text, after: after++ });
    else if (line.startsWith('-')) lines.push({ kind: 'removed', text, before: before++ });
    else if (line.startsWith(' '))
      lines.push({ kind: 'same', text, before: before++, after: after++ });
    else lines.push({ kind: 'heading', text: line });
  }
  return lines;
}

/** A tool's edit is a path, then all of the old text with `-`, then all of the new with `+`. */
export function linesOfEdit(output: string): Line[] | undefined {
  const parts = [...`${output.trim()}\n`.matchAll(/([^\n]*)\n((?:-[^\n]*\n)*)((?:\+[^\n]*\n)*)/g)];
  if (parts.every(([, , before, after]) => !before && !after)) return undefined;
  return parts.flatMap(([, heading = '', ...sides]): Line[] => {
    const [before = [], after = []] = sides.map((side) =>
      side
        .split('\n')
        .slice(0, -1)
        .map((line) => line.slice(1)),
    );
    const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
      { value: before, added: false, removed: true },
      { value: after, added: true, removed: false },
    ];
    return [
      { kind: 'heading', text: heading },
      ...changes.flatMap(({ value, added, removed }) =>
        value.map((text): Line => ({ kind: added ? 'added' : removed ? 'removed' : 'same', text })),
      ),
    ];
  });
}
