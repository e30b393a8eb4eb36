import { type Branch, Refusal } from '@sessionboxer/contracts';

// A session's own entries are one stream, whatever the branch. A branch is a choice of spans of it.

export const FIRST_BRANCH = 'main';

/** The first `length` entries of a stream, less the first `skip`. */
export interface Span {
  readonly skip: number;
  readonly length: number;
}

interface Sourced extends Span {
  readonly sourceId: string;
}

/** The conversation that led to a position, in order. */
export function spansUpTo(position: number, branches: readonly Branch[]): Span[] {
  const spans: Span[] = [];
  let length = position;
  for (const { afterEntry, fromEntry } of branches.toReversed()) {
    if (afterEntry >= length) continue;
    spans.unshift({ skip: afterEntry, length });
    length = fromEntry;
  }
  return [{ skip: 0, length }, ...spans];
}

/** A branch ends where the next begins. Without a name, it is the current one. */
export function endOf(
  name: string | undefined,
  branches: readonly Branch[],
  count: number,
): number {
  if (name === undefined) return count;
  const index = [FIRST_BRANCH, ...branches.map((branch) => branch.name)].indexOf(name);
  if (index !== -1) return branches[index]?.afterEntry ?? count;
  const message = 'There is no such branch. List them with GET /v1/sessions/{id}/branches.';
  throw new Refusal('not_found', 'branch_not_found', message, 'branch');
}

/**
 * Gives each span the `shift` from an entry's place in its stream to its `seq`. What is inherited
 * is numbered without gaps. An own entry has the same number in every branch, and shares it with
 * no other, so a client's position stays good across a rewind.
 */
export function numbered(
  inherited: readonly Sourced[],
  sessionId: string,
  own: readonly Span[],
): (Sourced & { readonly shift: number })[] {
  let before = 0;
  const first = inherited.map((span) => {
    const shift = before - span.skip;
    before = shift + span.length;
    return { ...span, shift };
  });
  return [...first, ...own.map((span) => ({ ...span, sourceId: sessionId, shift: before }))];
}

/** The `seq` after which come the last `count` entries of those spans that lie before `before`. */
export function startOfLast(
  spans: readonly (Span & { readonly shift: number })[],
  count: number,
  before: number,
): number {
  let left = count;
  for (const { skip, length, shift } of spans.toReversed()) {
    const end = Math.min(length, before - 1 - shift);
    if (end - skip >= left) return shift + end - left;
    left -= Math.max(0, end - skip);
  }
  return 0;
}
