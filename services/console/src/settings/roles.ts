export const ROLES = { viewer: 'Viewer', member: 'Member', owner: 'Owner' };

export const ABOUT_ROLES =
  'A viewer reads. A member also runs Sessions. An owner also changes settings and members.';
