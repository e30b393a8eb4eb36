import type { Entry } from './shapes.js';

/** The transcript as a person reads it: `kind: gist` a line, with adjacent text joined. */
export function outline(entries: readonly Entry[]): string[] {
  const lines: string[] = [];
  let lastKind = '';
  for (const { kind, text, outcome, ordinal, toolCall } of entries) {
    const gist = String(outcome ?? ordinal ?? toolCall?.title ?? text ?? '');
    lines.push(
      kind === 'text' && lastKind === 'text' ? `${lines.pop() ?? ''}${gist}` : `${kind}: ${gist}`,
    );
    lastKind = kind;
  }
  return lines.map((line) => line.trimEnd());
}

export function ofKind(entries: readonly Entry[], wanted: string): Entry[] {
  return entries.filter(({ kind }) => kind === wanted);
}

export function textsOf(items: readonly { text?: string | null }[]): string[] {
  return items.map(({ text }) => text ?? '');
}

/** 1 to `count`. */
export function upTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index + 1);
}
