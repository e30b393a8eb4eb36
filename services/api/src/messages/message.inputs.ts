import { LIMITS, When } from '@sessionboxer/contracts';
import { z } from 'zod';
import { uploads } from '../attachments/attachment.inputs.js';
import { text } from '../input/fields.js';
import { Words } from '../shapes/words.js';

const whens = new Words([
  ['now', When.NOW],
  ['queue', When.QUEUE],
  ['interrupt', When.INTERRUPT],
]);

export const messageText = text(LIMITS.messageLength);

export const newMessage = z
  .strictObject({
    text: messageText,
    attachments: uploads.optional(),
    when: whens.value.prefault('now').describe('`now` queues if a turn is running.'),
  })
  .meta({ id: 'NewMessage' });

export type NewMessage = z.output<typeof newMessage>;
