import type { Caller } from '@sessionboxer/contracts';
import type { Lease } from '@sessionboxer/event-store';

export interface SessionAssignment {
  readonly caller: Caller;
  readonly sessionId: string;
  /** On all of the session's jobs, which therefore run one at a time. */
  readonly lease: Lease;
}

export interface Assignment extends SessionAssignment {
  readonly snapshotId: string;
  readonly report: (doneBytes: number, totalBytes: number) => void;
}

export interface Job {
  /** Safe to repeat. It answers `later` if something else has to finish first. */
  run(assignment: Assignment): Promise<'done' | 'later'>;
}
