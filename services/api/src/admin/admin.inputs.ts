import { z } from 'zod';
import { shortText } from '../input/fields.js';

export const newTenant = z.strictObject({ name: shortText }).meta({ id: 'NewTenant' });

export type NewTenant = z.output<typeof newTenant>;
