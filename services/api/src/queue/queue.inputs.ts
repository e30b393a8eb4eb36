import { z } from 'zod';
import { uint32 } from '../input/fields.js';
import { messageText } from '../messages/message.inputs.js';

export const queuedChange = z
  .strictObject({
    text: messageText.optional(),
    position: uint32.optional().describe('From 0. Past the end means last.'),
  })
  .meta({ id: 'QueuedChange' });

export type QueuedChange = z.output<typeof queuedChange>;
