import { isMessage } from '@bufbuild/protobuf';
import {
  AgentOutputSchema,
  type OutputTail,
  type Record as BoxRecord,
} from '@sessionboxer/contracts';
import type { Secrets } from '@sessionboxer/service-kit';
import type { Step } from '../link/batch-records.js';
import { maskRecords, type Tail } from './mask-records.js';
import { restoredTails, storedTail } from './stored-tails.js';

/**
 * Masks one daemon's records. What it holds back is stored with the output before it, so the
 * records can be acknowledged, and another runtime can go on from there.
 */
export class OutputMask {
  private tails?: readonly Tail[];

  constructor(
    private readonly key: string,
    private readonly inherited: readonly OutputTail[],
  ) {}

  /** Once for each record. */
  apply(secrets: Secrets, records: readonly BoxRecord[]): BoxRecord[] {
    const before = this.tails ?? restoredTails(this.inherited, secrets, this.key);
    const masked = maskRecords(secrets, records, before);
    this.tails = masked.tails;
    return masked.records;
  }

  /** For the steps that store what `apply` gave last. */
  withTails(steps: Step[]): Step[] {
    const last = steps.findLast((step) => isMessage(step, AgentOutputSchema));
    if (last) last.tails = (this.tails ?? []).map((tail) => storedTail(tail, this.key));
    return steps;
  }
}
