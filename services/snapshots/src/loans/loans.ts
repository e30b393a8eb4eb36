import { create } from '@bufbuild/protobuf';
import { type Loan, LoanSchema, LoansChangedSchema } from '@sessionboxer/contracts';
import {
  bytesHeldBy,
  layersOf,
  type Shelf,
  type ShelfCommand,
  type Shelved,
  UNKNOWN_DEPTH,
} from '../shelf/shelf.js';

// A fork's box stands on layers of its ancestors' snapshots. They count as an ancestor's for as
// long as it has that snapshot, and as the fork's afterwards.

/** What a fork of the snapshot stands on. */
export function loansFor(state: Shelf, snapshot: Shelved): Loan[] {
  const below = loansUnder(state, snapshot);
  const loan = create(LoanSchema, {
    snapshotId: state.life === 'open' ? snapshot.id : undefined,
    bytes: bytesHeldBy([snapshot]),
    depth: snapshot.chain?.layers.at(-1)?.depth ?? (below.at(-1)?.depth ?? 0) + 1,
  });
  return [...below, loan];
}

export function borrow(loans: Loan[]): ShelfCommand {
  return ({ life }) => (life === 'open' ? [create(LoansChangedSchema, { loans })] : []);
}

export function inherit(snapshotIds: readonly string[]): ShelfCommand {
  const isLeft = ({ snapshotId = '' }: Loan): boolean => snapshotIds.includes(snapshotId);
  return ({ loans = [] }) => {
    if (!loans.some(isLeft)) return [];
    const changed = loans.map((it) => (isLeft(it) ? { ...it, snapshotId: undefined } : it));
    return [create(LoansChangedSchema, { loans: changed })];
  };
}

/** Of the layers that no ancestor counts, those that the box or a snapshot still stands on. */
export function inheritedBytes(state: Shelf): number {
  const { loans = [], snapshots } = state;
  const isOnFirstBox = snapshots.every(({ box }) => box !== 'runs');
  const ready = snapshots.filter((it) => it.state === 'ready');
  const held = isOnFirstBox ? loans : [...new Set(ready.flatMap((it) => loansUnder(state, it)))];
  return held.reduce((sum, loan) => sum + (loan.snapshotId === undefined ? loan.bytes : 0), 0);
}

/** A rebuild, or a merge down to the operator's image, has copied what was below. */
function loansUnder(state: Shelf, snapshot: Shelved): Loan[] {
  const lowest = layersOf(snapshot)[0]?.depth ?? UNKNOWN_DEPTH;
  return (state.loans ?? []).filter(({ depth }) => lowest === UNKNOWN_DEPTH || depth < lowest);
}
