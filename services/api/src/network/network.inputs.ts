import { z } from 'zod';
import { boxNetwork } from './network.view.js';

export const networkChange = z
  .strictObject({ network: boxNetwork.value })
  .meta({ id: 'NetworkChange' });

export type NetworkChange = z.output<typeof networkChange>;
