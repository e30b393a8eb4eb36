import { present, type Schedule } from '@sessionboxer/contracts';
import { z } from 'zod';
import { presentTime } from './fields.js';

export const scheduleView = z.object({
  id: z.string(),
  name: z.string(),
  cron: z.string(),
  timezone: z.string(),
  nextRunAt: z.string().nullable().describe('Null while it is paused or suspended.'),
});

export function presentSchedule({ id, plan, nextRunAt }: Schedule): z.output<typeof scheduleView> {
  const { name, cron, timezone } = present(plan, 'plan');
  return { id, name, cron, timezone, nextRunAt: nextRunAt ? presentTime(nextRunAt) : null };
}
