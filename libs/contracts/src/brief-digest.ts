import { hash } from 'node:crypto';
import { toBinary } from '@bufbuild/protobuf';
import { type Profile, ProfileSchema } from './gen/sessions/v1/session_pb.js';

/** Stands for all that a box is told of its session and its tenant. */
export function briefDigestOf(vaultStamp: string, profile: Profile, snapshotCount: number): string {
  const head = Buffer.from(`${vaultStamp} ${snapshotCount} `);
  return hash('sha256', Buffer.concat([head, toBinary(ProfileSchema, profile)]), 'base64url');
}
