import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { briefDigestOf } from './brief-digest.js';
import { ProfileSchema } from './gen/sessions/v1/session_pb.js';

const digest = (stamp, model, snapshots) =>
  briefDigestOf(stamp, create(ProfileSchema, { model }), snapshots);

describe('the digest of a brief', () => {
  it('changes with the vault, the profile and the snapshots, and with nothing else', () => {
    const changed = [digest('b', 'large', 1), digest('a', 'small', 1), digest('a', 'large', 2)];

    expect(digest('a', 'large', 1)).toBe(digest('a', 'large', 1));
    expect(new Set([digest('a', 'large', 1), ...changed]).size).toBe(4);
  });
});
