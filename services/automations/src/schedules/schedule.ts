import type { MessageShape } from '@bufbuild/protobuf';
import {
  Refusal,
  type Run,
  RunRecordedSchema,
  RunStatus,
  type Schedule,
  ScheduleAdvancedSchema,
  ScheduleDeletedSchema,
  ScheduleSetSchema,
} from '@sessionboxer/contracts';
import type { Aggregate, Decide } from '@sessionboxer/event-store';

const EVENTS = [
  ScheduleSetSchema,
  ScheduleAdvancedSchema,
  ScheduleDeletedSchema,
  RunRecordedSchema,
];

export type ScheduleEventSchema = (typeof EVENTS)[number];
export type ScheduleEvent = MessageShape<ScheduleEventSchema>;
export type ScheduleCommand = Decide<ScheduleState, ScheduleEvent>;

export interface ScheduleState {
  readonly view?: Schedule;
  /** The run that has begun, and is not known to have ended. There is one at a time. */
  readonly run?: Run;
}

export const schedule: Aggregate<ScheduleState, ScheduleEventSchema> = {
  kind: 'schedule',
  revision: 1,
  events: EVENTS,
  initial: {},
  evolve(state, event) {
    switch (event.$typeName) {
      case 'automations.v1.ScheduleSet':
        return { ...state, view: event.schedule };
      case 'automations.v1.ScheduleAdvanced':
        return { ...state, view: state.view && { ...state.view, nextRunAt: event.nextRunAt } };
      case 'automations.v1.ScheduleDeleted':
        return {};
      case 'automations.v1.RunRecorded':
        return { ...state, run: event.run?.status === RunStatus.STARTING ? event.run : undefined };
    }
  },
};

export function viewOf({ view }: ScheduleState): Schedule {
  if (view) return view;
  throw new Refusal(
    'not_found',
    'schedule_not_found',
    'There is no such schedule. List them with GET /v1/schedules.',
  );
}

/** For what nobody asked for: it is dropped if the schedule has been deleted meanwhile. */
export function told(command: ScheduleCommand): ScheduleCommand {
  return (state) => (state.view ? command(state) : []);
}
