import type { Role } from './gen/common/v1/common_pb.js';

export function lowerRole(one: Role, other: Role): Role {
  return one < other ? one : other;
}
