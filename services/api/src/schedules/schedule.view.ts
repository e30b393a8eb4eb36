import { present, type Run, RunStatus, type Schedule, type Task } from '@sessionboxer/contracts';
import { z } from 'zod';
import { authorView, presentAuthor } from '../shapes/author.js';
import { presentRepository, repositoryView } from '../shapes/repository.js';
import { presentTime, timeView } from '../shapes/time.js';
import { Words } from '../shapes/words.js';

const statuses = new Words([
  ['starting', RunStatus.STARTING],
  ['started', RunStatus.STARTED],
  ['skipped', RunStatus.SKIPPED],
  ['failed', RunStatus.FAILED],
]);

const actionView = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), sessionId: z.string(), text: z.string() }),
  z.object({
    type: z.literal('new_session'),
    agent: z.string(),
    title: z.string().nullable(),
    model: z.string().nullable(),
    options: z.record(z.string(), z.string()),
    repos: z.array(repositoryView),
    prompt: z.string(),
    stopAfter: z.boolean(),
  }),
]);

export const scheduleView = z
  .object({
    id: z.string(),
    name: z.string(),
    cron: z.string(),
    timezone: z.string(),
    action: actionView,
    catchUp: z.boolean(),
    paused: z.boolean(),
    suspended: z.string().nullable().describe("Why its session's settings keep it from running."),
    nextRunAt: timeView.nullable(),
    createdBy: authorView,
    createdAt: timeView,
  })
  .meta({ id: 'Schedule' });

export const runView = z
  .object({
    id: z.string(),
    dueAt: timeView,
    status: statuses.word,
    sessionId: z.string().nullable(),
    messageId: z.string().nullable(),
    reason: z.string().nullable().describe('Why it was skipped, or failed.'),
  })
  .meta({ id: 'ScheduleRun' });

export type ScheduleView = z.output<typeof scheduleView>;
export type RunView = z.output<typeof runView>;

export function presentSchedule(schedule: Schedule): ScheduleView {
  const { name, cron, timezone, task, catchUp, paused } = present(schedule.plan, 'plan');
  return {
    id: schedule.id,
    name,
    cron,
    timezone,
    action: presentTask(present(task, 'task')),
    catchUp,
    paused,
    suspended: schedule.suspension ?? null,
    nextRunAt: schedule.nextRunAt ? presentTime(schedule.nextRunAt) : null,
    createdBy: presentAuthor(schedule.createdBy),
    createdAt: presentTime(schedule.createdAt),
  };
}

export function presentRun(run: Run): RunView {
  const { id, sessionId = null, messageId = null, reason = null } = run;
  return {
    id,
    dueAt: presentTime(run.dueAt),
    status: statuses.of(run.status),
    sessionId,
    messageId,
    reason,
  };
}

function presentTask({ kind }: Task): ScheduleView['action'] {
  if (kind.case === 'message')
    return { type: 'prompt', sessionId: kind.value.sessionId, text: kind.value.text };
  const {
    agent,
    title = null,
    model = null,
    options,
    repos,
    prompt = '',
    stopAfter,
  } = present(kind.value, 'task');
  return {
    type: 'new_session',
    agent,
    title,
    model,
    options,
    repos: repos.map(presentRepository),
    prompt,
    stopAfter,
  };
}
