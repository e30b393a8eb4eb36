import { inSequence, type Transaction } from '@sessionboxer/event-store';
import { schedule, type ScheduleCommand, type ScheduleState } from './schedule.js';

export async function runOnSchedule(
  tx: Transaction,
  id: string,
  ...commands: ScheduleCommand[]
): Promise<ScheduleState> {
  const { events, state } = await tx.execute(schedule, id, inSequence(schedule, ...commands));
  if (events.length > 0 && !state.view) await tx.stream(schedule.kind, id).eraseHistory();
  return state;
}
