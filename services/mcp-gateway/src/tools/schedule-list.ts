import { AgentTools, LIMITS } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { presentSchedule, scheduleView } from '../shapes/schedule.js';
import { defineTool } from './tool.js';

export const scheduleList = defineTool({
  name: 'schedule_list',
  description:
    'Lists the schedules that you made, and those that prompt this session, newest first.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({}),
  output: z.object({
    schedules: z.array(
      scheduleView.extend({
        type: z.enum(['prompt', 'new_session']),
        mine: z.boolean().describe('You made it.'),
        paused: z.boolean(),
        suspended: z
          .string()
          .nullable()
          .describe("Why its session's settings keep it from running."),
      }),
    ),
  }),
  async run(_input, { services, caller, self }) {
    const request = { sessionId: self.id, limit: LIMITS.schedules };
    const { schedules } = await services.schedules.listSchedules(request, onBehalfOf(caller));
    return {
      schedules: schedules.map((it) => ({
        ...presentSchedule(it),
        type:
          it.plan?.task?.kind.case === 'message' ? ('prompt' as const) : ('new_session' as const),
        mine: it.grant?.sessionId === self.id,
        paused: it.plan?.paused ?? false,
        suspended: it.suspension ?? null,
      })),
    };
  },
});
