import { type DescMessage, fromBinary, type MessageShape } from '@bufbuild/protobuf';
import { anyIs } from '@bufbuild/protobuf/wkt';
import type { Envelope } from '@sessionboxer/contracts';

/** State as a fold of one stream's events. Pure: it knows neither Nest nor I/O. */
export interface Aggregate<State, Schema extends DescMessage> {
  /** Its streams are named `<kind>/<key>`. */
  readonly kind: string;
  /** Raise it when `State` or `evolve` changes, so that older checkpoints are ignored. */
  readonly revision: number;
  readonly events: readonly Schema[];
  readonly initial: State;
  evolve(state: State, event: MessageShape<Schema>): State;
}

/** A command: the events that follow from a state. It throws a `Refusal` to say no. */
export type Decide<State, Event> = (state: State) => Event[];

export function fold<State, Schema extends DescMessage>(
  aggregate: Aggregate<State, Schema>,
  events: readonly MessageShape<Schema>[],
  from: State = aggregate.initial,
): State {
  return events.reduce<State>((state, event) => aggregate.evolve(state, event), from);
}

/** One command made of several. Each sees the state that those before it led to. */
export function inSequence<State, Schema extends DescMessage>(
  aggregate: Aggregate<State, Schema>,
  ...commands: Decide<State, MessageShape<Schema>>[]
): Decide<State, MessageShape<Schema>> {
  return (state) =>
    commands.reduce<MessageShape<Schema>[]>(
      (events, decide) => [...events, ...decide(fold(aggregate, events, state))],
      [],
    );
}

export function unpack<Schema extends DescMessage>(
  schemas: readonly Schema[],
  { payload, stream, version }: Envelope,
): MessageShape<Schema> {
  const schema = payload && schemas.find((candidate) => anyIs(payload, candidate));
  if (!payload || !schema) {
    throw new Error(
      `Event ${version} of ${stream} has the unknown type ${payload?.typeUrl ?? ''}.`,
    );
  }
  return fromBinary(schema, payload.value);
}
