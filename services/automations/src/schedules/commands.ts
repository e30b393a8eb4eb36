import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  type Actor,
  AgentCreate,
  checkedTitle,
  covers,
  type Grant,
  present,
  type Profile,
  type Schedule,
  ScheduleDeletedSchema,
  type SchedulePlan,
  ScheduleSchema,
  ScheduleSetSchema,
  type Task,
  tooNarrow,
} from '@sessionboxer/contracts';
import { type ScheduleCommand, type ScheduleEvent, viewOf } from './schedule.js';
import { checkedTiming, nextAfter, refuseIfTooOften } from './timing.js';

type PlanChange = Partial<Pick<SchedulePlan, 'name' | 'cron' | 'timezone' | 'catchUp' | 'paused'>>;

export function checkedPlan(
  plan: SchedulePlan,
  grant: Grant | undefined,
  nowMs: number,
): SchedulePlan {
  const timing = checkedTiming(plan, nowMs);
  if (grant) refuseIfTooOften(timing, nowMs);
  return { ...plan, ...timing, name: checkedTitle(plan.name, 'name') };
}

export function createSchedule(
  fields: Pick<Schedule, 'id' | 'createdBy' | 'grant'> & { plan: SchedulePlan },
  nowMs: number,
): ScheduleCommand {
  const plan = checkedPlan(fields.plan, fields.grant, nowMs);
  return () => [
    set(create(ScheduleSchema, { ...fields, plan, createdAt: timestampFromMs(nowMs) }), nowMs),
  ];
}

export function changePlan(change: PlanChange, nowMs: number): ScheduleCommand {
  return (state) => {
    const view = viewOf(state);
    const before = present(view.plan, 'plan');
    const { name = before.name, cron = before.cron, timezone = before.timezone } = change;
    const { catchUp = before.catchUp, paused = before.paused } = change;
    const plan = checkedPlan(
      { ...before, name, cron, timezone, catchUp, paused },
      view.grant,
      nowMs,
    );
    const keepsTime = plan.cron === before.cron && plan.timezone === before.timezone;
    return [set({ ...view, plan, nextRunAt: keepsTime ? view.nextRunAt : undefined }, nowMs)];
  };
}

/** A person who rewrites the task makes the schedule theirs, since its runs then say their words. */
export function takeOver(task: Task, person: Actor | undefined, nowMs: number): ScheduleCommand {
  return (state) => {
    const view = viewOf(state);
    const plan = { ...present(view.plan, 'plan'), task };
    return [
      set({ ...view, plan, createdBy: person, grant: undefined, suspension: undefined }, nowMs),
    ];
  };
}

/** Suspends an agent's schedule while its session's settings would not allow it to be made. */
export function followPolicy(owner: Profile, nowMs: number): ScheduleCommand {
  return ({ view }) => {
    const suspension = view?.grant && suspensionBy(owner, view.grant);
    return !view || suspension === view.suspension ? [] : [set({ ...view, suspension }, nowMs)];
  };
}

export const deleteSchedule: ScheduleCommand = (state) => {
  viewOf(state);
  return [create(ScheduleDeletedSchema)];
};

function suspensionBy(
  { agentTools, agentCreate }: Profile,
  { needs, unasked }: Grant,
): string | undefined {
  if (!covers(agentTools, needs)) return tooNarrow(agentTools, 'this schedule', needs);
  return unasked && agentCreate !== AgentCreate.ALLOW
    ? 'Its session now has to ask before it creates sessions, and nobody was asked about this schedule.'
    : undefined;
}

/** What would have been due while it rested is not made up for. */
function set(view: Schedule, nowMs: number): ScheduleEvent {
  const plan = present(view.plan, 'plan');
  const rests = plan.paused || view.suspension !== undefined;
  const nextRunAt = rests ? undefined : (view.nextRunAt ?? timestampFromMs(nextAfter(plan, nowMs)));
  return create(ScheduleSetSchema, { schedule: { ...view, nextRunAt } });
}
