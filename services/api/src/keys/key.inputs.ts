import { timestampFromDate } from '@bufbuild/protobuf/wkt';
import { z } from 'zod';
import { shortText } from '../input/fields.js';
import { roles } from '../shapes/role.js';

export const newKey = z
  .strictObject({
    name: shortText,
    role: roles.value.optional().describe('Yours, which is the default, or a lower one.'),
    expiresAt: z.iso
      .datetime({ offset: true, error: 'give a time such as 2030-01-31T12:00:00Z.' })
      .transform((text) => timestampFromDate(new Date(text)))
      .optional(),
  })
  .meta({ id: 'NewKey' });

export const joining = z
  .strictObject({ token: shortText.describe("From the invitation's link.") })
  .meta({ id: 'Joining' });

export type NewKey = z.output<typeof newKey>;
export type Joining = z.output<typeof joining>;
