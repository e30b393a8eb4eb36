export interface Section {
  /** With those above it, such as "Guide › Snapshots". */
  readonly heading: string;
  readonly path: string;
  readonly text: string;
}

const HEADING = /^(#{1,6}) +(.+)$/;

/** A Markdown page, cut at each heading. */
export function sectionsOf(markdown: string, path: string): Section[] {
  const sections: { heading: string; lines: string[] }[] = [];
  let above: string[] = [];
  let inCode = false;
  for (const line of markdown.split(/\r?\n/)) {
    if (line.startsWith('```')) inCode = !inCode;
    const [, marks, words] = (!inCode && HEADING.exec(line)) || [];
    if (marks === undefined || words === undefined) {
      // A table's padding would take much of a model's context.
      sections
        .at(-1)
        ?.lines.push(
          line.startsWith('|') ? line.replace(/ {2,}/g, ' ').replace(/-{4,}/g, '---') : line,
        );
      continue;
    }
    above = [...above.slice(0, marks.length - 1), words];
    sections.push({ heading: above.join(' › '), lines: [] });
  }
  return sections
    .map(({ heading, lines }) => ({ heading, path, text: lines.join('\n').trim() }))
    .filter(({ text }) => text !== '');
}
