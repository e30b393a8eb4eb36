import { create } from '@bufbuild/protobuf';
import {
  present,
  type QuotaUse,
  Refusal,
  refuseSuspended,
  type Terms,
  type TermsNoted,
  TermsNotedSchema,
  TermsSchema,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';
import { stopBy } from '../lifecycle/lifecycle.js';
import { isReplacing } from '../replacement/replacement-state.js';
import type { SessionCommand } from '../session/session.js';

type Use = Pick<QuotaUse, 'runningBoxes' | 'cpus' | 'memoryBytes' | 'diskBytes'>;

/** A copy of what the operator grants the tenant, so that a quota is checked with what it limits. */
export const terms: Aggregate<Terms, typeof TermsNotedSchema> = {
  kind: 'terms',
  revision: 1,
  events: [TermsNotedSchema],
  initial: create(TermsSchema),
  evolve: (_state, event) => present(event.terms, 'terms'),
};

export function noteTerms(newer: Terms): Decide<Terms, TermsNoted> {
  return ({ revision }) =>
    newer.revision > revision ? [create(TermsNotedSchema, { terms: newer })] : [];
}

/** `use` includes the box that is to start. */
export function checkRoomToRun({ suspended, quotas }: Terms, use: Use): void {
  refuseSuspended({ suspended });
  const { runningBoxes = Infinity, cpus = Infinity, memoryBytes = Infinity } = quotas ?? {};
  const free =
    'Stop or delete a session, or ask the operator for more. GET /v1/quotas shows what is in use.';
  if (use.runningBoxes > runningBoxes) throw exceeded(`${runningBoxes} running boxes`, free);
  if (use.cpus > cpus) throw exceeded(`${cpus} CPUs`, free);
  if (use.memoryBytes > memoryBytes) throw exceeded(`${inMb(memoryBytes)} of memory`, free);
}

/** A stopped session can still be resumed, to delete files in it. */
export function checkRoomOnDisk({ quotas }: Terms, { diskBytes }: Pick<Use, 'diskBytes'>): void {
  const limit = quotas?.diskBytes ?? Infinity;
  if (diskBytes < limit) return;
  const free = `It holds ${inMb(diskBytes)}. Delete snapshots or sessions, or ask the operator for more.`;
  throw exceeded(`${inMb(limit)} of disk`, free);
}

/** One that was resumed to be cleared out may grow by a hundredth of its limit. */
export function stopIfOverfull({ quotas }: Terms): SessionCommand {
  return (state) => {
    const { boxBytes: bytes, overfullBytes = 0 } = state;
    const limit = quotas?.boxDiskBytes ?? Infinity;
    const isOverfull = bytes > Math.max(limit, overfullBytes + limit / 100);
    if (!isOverfull || state.box !== 'up' || isReplacing(state)) return [];
    const reason = `The box was stopped: it has written ${inMb(bytes)}, and may write ${inMb(limit)}. Resume the session and delete files.`;
    return stopBy(undefined, { reason, overfull: true })(state);
  };
}

function exceeded(quota: string, advice: string): Refusal {
  const message = `That would pass the tenant's quota of ${quota}. ${advice}`;
  return new Refusal('conflict', 'quota_exceeded', message);
}

function inMb(bytes: number): string {
  return `${Math.ceil(bytes / 1e6)} MB`;
}
