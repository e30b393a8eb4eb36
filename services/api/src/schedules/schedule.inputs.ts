import type { MessageInitShape } from '@bufbuild/protobuf';
import type { TaskSchema } from '@sessionboxer/contracts';
import { z } from 'zod';
import { shortText } from '../input/fields.js';
import { checkedId, sessionFilter } from '../input/ids.js';
import { messageText } from '../messages/message.inputs.js';
import { newSession } from '../sessions/session.inputs.js';
import { pageQuery } from '../shapes/page.js';

const action = z.discriminatedUnion(
  'type',
  [
    z.strictObject({ type: z.literal('prompt'), sessionId: shortText, text: messageText }),
    z.strictObject({
      type: z.literal('new_session'),
      ...newSession.pick({ agent: true, title: true, model: true, options: true, repos: true })
        .shape,
      prompt: messageText,
      stopAfter: z.boolean().default(true).describe('Stop the session once its turn has ended.'),
    }),
  ],
  { error: 'give an object with the type "prompt" or "new_session".' },
);

const plan = z.strictObject({
  name: shortText,
  cron: shortText.describe('Five fields, such as "30 9 * * 1-5".'),
  timezone: shortText.optional().describe('An IANA name. Default: UTC.'),
  action,
  catchUp: z.boolean().optional().describe('Make up, once, for runs missed by over 5 minutes.'),
  paused: z.boolean().optional(),
});

export const newSchedule = plan.meta({ id: 'NewSchedule' });
export const scheduleChange = plan.partial().meta({ id: 'ScheduleChange' });
export const schedulesQuery = pageQuery.extend({ sessionId: sessionFilter });

export type NewSchedule = z.output<typeof newSchedule>;
export type ScheduleChange = z.output<typeof scheduleChange>;
export type SchedulesQuery = z.output<typeof schedulesQuery>;

export function taskOf(wanted: z.output<typeof action>): MessageInitShape<typeof TaskSchema> {
  if (wanted.type === 'new_session') return { kind: { case: 'create', value: wanted } };
  const sessionId = checkedId('session', wanted.sessionId, 'action.sessionId');
  return { kind: { case: 'message', value: { sessionId, text: wanted.text } } };
}
