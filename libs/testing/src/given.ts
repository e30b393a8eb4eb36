import type { Message } from '@bufbuild/protobuf';

// An aggregate by its shape alone, because the event store's own tests use this package.
interface Fold<State, Event> {
  readonly initial: State;
  evolve(state: State, event: Event): State;
}

type Command<State, Event> = (state: State) => Event[];

export interface Scenario<State, Event> {
  readonly state: State;
  /** The events that the command gives. */
  when(command: Command<State, Event>): Event[];
  /** The scenario once these commands have been carried out. */
  after(...commands: Command<State, Event>[]): Scenario<State, Event>;
}

export function given<State, Event>(
  aggregate: Fold<State, Event>,
  state: State = aggregate.initial,
): Scenario<State, Event> {
  const carryOut = (before: State, command: Command<State, Event>): State =>
    command(before).reduce<State>((now, event) => aggregate.evolve(now, event), before);
  return {
    state,
    when: (command) => command(state),
    after: (...commands) => given(aggregate, commands.reduce<State>(carryOut, state)),
  };
}

/** The events' type names, without their package. */
export function typesOf(events: readonly Message[]): string[] {
  return events.map(({ $typeName }) => $typeName.slice($typeName.lastIndexOf('.') + 1));
}
