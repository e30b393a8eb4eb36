import { create, toBinary } from '@bufbuild/protobuf';
import {
  type AgentOutput,
  AgentOutputSchema,
  type Output,
  OutputSchema,
  type Record as BoxRecord,
  type TurnEnded,
  TurnOutcome,
} from '@sessionboxer/contracts';
import { boxStarted, conversationOpened, turnFinished, turnRefused } from '../box/box-commands.js';
import { BoxFault } from '../box/box-fault.js';
import type { BoxCommand } from '../box/box.js';
import { isSoundReport, withUsage } from './reports.js';

/** With one more record on top, an event still fits a Kafka message. */
const FULL_EVENT_BYTES = 512 * 1024;
const FULL_EVENT_OUTPUTS = 500;
const MAX_JOINED_LENGTH = 16_384;
const MAX_ID_LENGTH = 200;
const MAX_REASON_LENGTH = 8_000;
const OUTCOMES = [TurnOutcome.DONE, TurnOutcome.CANCELLED, TurnOutcome.FAILED];

export type Step = AgentOutput | BoxCommand | BoxFault;

/**
 * What to store for a run of records, in their order. Adjacent text is joined. `refused` takes the
 * place of what the daemon says of that turn's end.
 */
export function stepsFor(
  records: readonly BoxRecord[],
  bootId: string,
  run: number,
  refused?: TurnEnded,
): Step[] {
  const steps: Step[] = [];
  let open: { event: AgentOutput; bytes: number } | undefined;

  for (const { seq, fact } of records) {
    if (fact.case !== 'output' && fact.case !== 'usage' && fact.case !== 'report') {
      const isRefused = fact.case === 'turnResult' && fact.value.turnId === refused?.messageId;
      steps.push(isRefused ? turnRefused(refused) : commandFor(fact, run));
      open = undefined;
      continue;
    }
    if (
      !open ||
      open.bytes >= FULL_EVENT_BYTES ||
      open.event.outputs.length >= FULL_EVENT_OUTPUTS
    ) {
      open = { event: create(AgentOutputSchema, { bootId }), bytes: 0 };
      steps.push(open.event);
    }
    open.event.throughRecord = seq;
    if (fact.case === 'usage') {
      open.event.usage = withUsage(open.event.usage, fact.value);
    } else if (fact.case === 'report') {
      if (isSoundReport(fact.value)) open.event.report = fact.value;
      else steps.push(breach('a malformed report'));
      open = undefined;
    } else if (fact.value.piece.case !== undefined) {
      open.bytes += toBinary(OutputSchema, fact.value).length;
      addOutput(open.event.outputs, fact.value);
    }
  }
  return steps;
}

function addOutput(outputs: Output[], next: Output): void {
  const [before, after] = [outputs.at(-1)?.piece, next.piece];
  const joins =
    (after.case === 'text' || after.case === 'thought') &&
    before?.case === after.case &&
    before.value.length + after.value.length <= MAX_JOINED_LENGTH;
  if (!joins) return void outputs.push(next);
  outputs[outputs.length - 1] = {
    ...next,
    piece: { case: after.case, value: before.value + after.value },
  };
}

type Fact = Exclude<BoxRecord['fact'], { case: 'output' | 'usage' | 'report' }>;

function commandFor(fact: Fact, run: number): BoxCommand | BoxFault {
  switch (fact.case) {
    case 'ready':
      return boxStarted(run);
    case 'startFailure':
      return new BoxFault(shortened(fact.value));
    case 'conversationOpened':
      return fact.value.length > MAX_ID_LENGTH
        ? breach('an overlong id')
        : conversationOpened(fact.value);
    case 'turnResult': {
      const { outcome, error } = fact.value;
      if (!OUTCOMES.includes(outcome)) return breach('an unknown outcome');
      return turnFinished({
        ...fact.value,
        error: error === undefined ? undefined : shortened(error),
      });
    }
    // From a newer kit.
    case undefined:
      return () => [];
  }
}

export function breach(what: string): BoxFault {
  return new BoxFault(
    `The box's daemon broke the protocol (${what}). Resume the session to restart it.`,
  );
}

function shortened(reason: string): string {
  return reason.slice(0, MAX_REASON_LENGTH).toWellFormed();
}
