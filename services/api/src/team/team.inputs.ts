import { z } from 'zod';
import { shortText } from '../input/fields.js';
import { roles } from '../shapes/role.js';

export const memberChange = z.strictObject({ role: roles.value }).meta({ id: 'MemberChange' });

export const newInvitation = z
  .strictObject({
    name: shortText.describe('What the new member is called.'),
    email: z
      .email({ error: 'give an email address.' })
      .max(254)
      .optional()
      .describe('If given, the sign-in provider must vouch for it. No mail is sent.'),
    role: roles.value.prefault('member'),
  })
  .meta({ id: 'NewInvitation' });

export type MemberChange = z.output<typeof memberChange>;
export type NewInvitation = z.output<typeof newInvitation>;
