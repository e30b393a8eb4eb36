import { Role } from '@sessionboxer/contracts';
import { Words } from './words.js';

export const roles = new Words(
  [
    ['viewer', Role.VIEWER],
    ['member', Role.MEMBER],
    ['owner', Role.OWNER],
  ],
  'Role',
);
